// What MD5 and SHA-256 have in common. One stream of either is a serial chain that leaves most of a core idle, so
// several streams can be advanced together for little more than the price of one. Any thread may call these.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <string>

#include "base/bytes.h"

namespace cairn {

inline constexpr size_t kHashBlockBytes = 64;
inline constexpr size_t kMaxHashLanes = 16;

// A stream after a whole number of blocks. MD5 uses the first four words.
using HashState = std::array<uint32_t, 8>;

// A stream and its next blocks, which need no alignment.
struct HashLane {
  HashState* state;
  const uint8_t* data;
};

// Advances 1..kMaxHashLanes independent streams by `blocks` blocks each.
using CompressLanes = void (*)(std::span<const HashLane> lanes, size_t blocks);

struct BlockHash {
  // `blocks` is whole blocks.
  void compress_alone(HashState& state, ConstBytes blocks) const;

  // The raw digest. `tail` is the last total_bytes % 64 bytes.
  std::string finish(HashState state, ConstBytes tail, uint64_t total_bytes) const;

  HashState initial;
  size_t words;
  std::endian byte_order;
  CompressLanes compress;  // with the fastest code for that many lanes on this CPU
};

}  // namespace cairn
