#include "tests/simulation/body.h"

#include <algorithm>

namespace cairn::simulation {

size_t Body::size() const {
  size_t total = 0;
  for (const std::string_view run : runs_) total += run.size();
  return total;
}

Body Body::part(size_t offset, size_t length) const {
  Body part;
  for (const std::string_view run : runs_) {
    const size_t skipped = std::min(offset, run.size());
    offset -= skipped;
    length -= part.runs_.emplace_back(run.substr(skipped, length)).size();
  }
  return part;
}

bool Body::starts_with(std::string_view bytes) const {
  for (const std::string_view run : runs_) {
    const std::string_view start = bytes.substr(0, run.size());
    if (!run.starts_with(start)) return false;
    bytes.remove_prefix(start.size());
  }
  return bytes.empty();
}

}  // namespace cairn::simulation
