// The same run of rows in several shards of a segment, with what is known of each block. Used from one event loop.
#pragma once

#include <array>

#include "base/async/task.h"
#include "storage/segments/layout.h"

namespace cairn::storage {

// Reads, repair and scrubs all get their blocks through a band, so none of them uses one that has not been verified.
class Band {
 public:
  Band(const SegmentLayout& layout, uint64_t first_row, size_t rows)
      : layout_(layout), first_row_(first_row), sound_(rows, 0) {}

  uint64_t first_row() const { return first_row_; }
  size_t rows() const { return sound_.size(); }
  size_t run_bytes() const { return rows() * kBlockBytes; }

  // Says where a shard's blocks go. `place_others` has room for all that have no place yet.
  void place(int shard, MutableBytes blocks);
  void place_others(MutableBytes space);
  ShardMask placed() const { return placed_; }
  MutableBytes blocks(int shard) const { return {starts_[shard], run_bytes()}; }

  // Reads and verifies those shards, side by side. A drive that is missing or fails gives no sound block.
  Task<> load(ShardMask shards);

  // Loads further shards, `wanted` first and `last_resort` last, until each row that lacks one of `wanted` has k sound
  // blocks or no shard is left.
  Task<> load_enough_for(ShardMask wanted, ShardMask last_resort = 0);

  // Rebuilds and verifies each block of `wanted` that is not sound, in every row where that can be done.
  void rebuild(ShardMask wanted);

  // The shards whose blocks in this row of the band are sound, as read or as rebuilt.
  ShardMask sound_in(size_t row) const { return sound_[row]; }

  // Those of `shards` that lack a sound block in some row.
  ShardMask incomplete(ShardMask shards) const;

  // Those that are being read, and those on a present drive that did not give every block.
  ShardMask under_way() const { return under_way_; }
  ShardMask faulty() const { return faulty_; }

 private:
  Task<Result<void>> load_one(int shard);
  int most_lacking(ShardMask wanted) const;
  void rebuild_rows(int shard, size_t begin, size_t end, ShardMask sources);

  const SegmentLayout& layout_;
  uint64_t first_row_;
  std::array<uint8_t*, erasure::kMaxShards> starts_{};
  boost::container::small_vector<ShardMask, 4> sound_;
  ShardMask placed_ = 0;
  ShardMask tried_ = 0;
  ShardMask under_way_ = 0;
  ShardMask faulty_ = 0;
};

}  // namespace cairn::storage
