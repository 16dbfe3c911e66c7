#include "erasure/code.h"

#include <fmt/core.h>

#include "base/check.h"

namespace cairn::erasure {

Code default_code(size_t drives) {
  CAIRN_CHECK(drives >= 1);
  if (drives >= 10) return {8, 2};
  if (drives >= 6) return {4, 2};
  const int shards = static_cast<int>(drives);
  return {shards - shards / 2, shards / 2};
}

std::string to_string(Code code) { return fmt::format("{}+{}", code.data_shards, code.parity_shards); }

}  // namespace cairn::erasure
