// Where one segment's shards are, and how they were coded.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>

#include "erasure/code.h"
#include "storage/records.pb.h"
#include "storage/segments/block.h"
#include "storage/tier.h"

namespace cairn::storage {

// A bit for each shard of a segment.
using ShardMask = uint32_t;
static_assert(erasure::kMaxShards <= 32);

constexpr ShardMask mask_of(int shard) { return ShardMask{1} << shard; }

inline boost::container::static_vector<int, erasure::kMaxShards> shards_in(ShardMask mask) {
  boost::container::static_vector<int, erasure::kMaxShards> shards;
  for (; mask != 0; mask &= mask - 1) shards.push_back(std::countr_zero(mask));
  return shards;
}

struct SegmentLayout {
  // Fails on a record that this release cannot read.
  static Result<SegmentLayout> of(StoreId store, SegmentId id, const record::Segment& segment, const Tier& tier);

  ShardId shard(int index) const { return {id, index}; }
  BlockChecksums checksums(int index) const { return {store, shard(index), index >= code.data_shards}; }
  uint64_t payload_bytes(uint64_t rows) const { return rows * code.data_shards * kPayloadBytes; }

  ShardMask all_shards() const { return static_cast<ShardMask>((uint64_t{1} << code.shards()) - 1); }

  ShardMask missing_shards() const;

  StoreId store;
  SegmentId id;
  erasure::Code code;
  boost::container::small_vector<Drive*, 12> drives = {};  // in shard order; null where one is missing
};

}  // namespace cairn::storage
