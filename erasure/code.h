// The shape of a Reed-Solomon code. Plain values, for any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace cairn::erasure {

inline constexpr int kMaxShards = 32;

// k data shards followed by m parity shards, any k of which give back the rest.
struct Code {
  int data_shards;
  int parity_shards;

  constexpr int shards() const { return data_shards + parity_shards; }

  // Check a code from a file or a record with this before asking for its Coder.
  constexpr bool is_valid() const {
    return data_shards >= 1 && parity_shards >= 0 && parity_shards <= kMaxShards - data_shards;
  }

  bool operator==(const Code&) const = default;
};

// Which coefficients made a segment's parity. The values are stored.
enum class Matrix : uint8_t {
  isal_cauchy = 1,  // data shard j counts 1 / (i xor j) towards parity shard i, in GF(2^8) modulo 0x11d
};

// The code for one machine with this many drives, which must be at least one.
Code default_code(size_t drives);

// Such as "4+2".
std::string to_string(Code code);

}  // namespace cairn::erasure
