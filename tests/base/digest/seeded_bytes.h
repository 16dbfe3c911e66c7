// Bytes that look random and are the same in every run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/bytes.h"

namespace cairn {

inline std::vector<uint8_t> seeded_bytes(size_t count, uint64_t seed = 0) {
  std::vector<uint8_t> bytes(count);
  for (size_t i = 0; i < count; ++i) bytes[i] = static_cast<uint8_t>(mix_bits(mix_bits(seed + 1) + i));
  return bytes;
}

}  // namespace cairn
