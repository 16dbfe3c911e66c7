// Environment variables. cairn never sets one, so any thread may read them.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace cairn::cli {

// Nothing if it is unset or empty.
inline std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace cairn::cli
