// MD5, which S3 uses for ETags. One stream is a serial chain that leaves most of a core idle, so several streams can
// be advanced together for little more than the price of one. Any thread may call these.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "base/bytes.h"

namespace cairn {

inline constexpr size_t kMd5BlockBytes = 64;
inline constexpr size_t kMd5MaxLanes = 16;

// A stream after a whole number of blocks.
struct Md5State {
  std::array<uint32_t, 4> words = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
};

// A stream and its next blocks, which need no alignment.
struct Md5Lane {
  Md5State* state;
  const uint8_t* data;
};

// Advances 1..kMd5MaxLanes independent streams by `blocks` blocks each, with the fastest code for that many on this
// CPU.
void md5_compress(std::span<const Md5Lane> lanes, size_t blocks);

// 16 raw bytes; `tail` is the last total_bytes % 64 bytes.
std::string md5_finish(Md5State state, ConstBytes tail, uint64_t total_bytes);

// 16 raw bytes.
std::string md5(ConstBytes bytes);

}  // namespace cairn
