// The work on one segment's blocks: verifying and mending them in place, and making whole shards anew. Used from one
// event loop.
#pragma once

#include "storage/segments/band.h"
#include "storage/upkeep/losses.h"
#include "storage/upkeep/pacer.h"

namespace cairn::storage {

// A block that is written again gets the very bytes that it had, so an address still holds only one value.
class Mender {
 public:
  enum class Depth { checksums, parity };

  struct Findings {
    ShardMask unmended = 0;               // with bad blocks that could be rebuilt, but were not written back
    ShardMask beyond_mending = 0;         // with bad blocks in the rows below
    std::vector<RowRange> beyond_parity;  // with fewer than k sound blocks
    uint64_t wrong_parity_rows = 0;       // whose blocks all verify, and yet do not agree
    uint64_t checked_bytes = 0;
  };

  struct Move {
    int shard;
    Drive* target;
  };

  Mender(Pacer& pacer, Metrics& metrics);

  // Reads the first `rows` rows of every shard that is within reach, and mends what is bad.
  Task<Result<Findings>> check(const SegmentLayout& layout, uint64_t rows, Depth depth);

  // Returns once the targets hold those shards durably and have been read back. A shard is copied where it is sound,
  // unless it is among `avoided`, and rebuilt where it is not. Rows that are beyond parity are left as zeros.
  Task<Result<Findings>> copy(const SegmentLayout& layout, uint64_t rows, std::span<const Move> moves,
                              ShardMask avoided);

  uint64_t repaired_bytes() const { return static_cast<uint64_t>(repaired_bytes_.Value()); }
  uint64_t mended_blocks() const { return static_cast<uint64_t>(mended_blocks_.Value()); }

 private:
  template <class Visit>
  Task<Result<void>> for_each_band(const SegmentLayout& layout, uint64_t rows, Visit visit);
  Task<Result<void>> check_band(const SegmentLayout& layout, Band& band, Depth depth, Findings& findings);
  Task<Result<void>> mend(const SegmentLayout& layout, const Band& band, int shard, std::span<const ShardMask> as_read);
  Task<Result<void>> copy_band(const SegmentLayout& layout, Band& band, std::span<const Move> moves, ShardMask avoided,
                               Findings& findings);

  Pacer& pacer_;
  Budget budget_;
  prometheus::Counter& repaired_bytes_;
  prometheus::Counter& mended_blocks_;
};

}  // namespace cairn::storage
