// Reed-Solomon coding with ISA-L and Matrix::isal_cauchy. A Coder never changes, so threads may share one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes.h"
#include "erasure/code.h"

namespace cairn::erasure {

// Shards may have any alignment and any length under 2 GiB. Each byte of a shard depends only on the bytes at the same
// offset in the others, so a range can be coded or rebuilt by itself.
class Coder {
 public:
  struct Source {
    int shard;  // 0..k-1 is data, k..k+m-1 is parity
    const uint8_t* bytes;
  };

  // `code` must be valid. The result lasts as long as the process; only the first call for a code does any work.
  static const Coder& of(Code code);

  Code code() const { return code_; }

  // Fills the m `parity` shards from the k `data` shards, each `bytes` long.
  void encode(std::span<const uint8_t* const> data, std::span<uint8_t* const> parity, size_t bytes) const;

  // Rebuilds shard `target` (data or parity) from exactly k different others, in any order, each as long as `out`.
  // Damage in a source passes into `out` unnoticed.
  void rebuild(std::span<const Source> sources, int target, MutableBytes out) const;

  // The k coefficients that make `shard` from the data shards.
  ConstBytes row(int shard) const;

 private:
  explicit Coder(Code code);

  Code code_;
  std::vector<uint8_t> matrix_;         // k+m rows of k coefficients
  std::vector<uint8_t> parity_tables_;  // the last m rows, expanded for ISA-L
};

}  // namespace cairn::erasure
