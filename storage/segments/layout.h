// Where one segment's shards are, and how they were coded.
#pragma once

#include <boost/container/small_vector.hpp>

#include "erasure/code.h"
#include "storage/records.pb.h"
#include "storage/segments/block.h"
#include "storage/tier.h"

namespace cairn::storage {

struct SegmentLayout {
  // Fails on a record that this release cannot read.
  static Result<SegmentLayout> of(StoreId store, SegmentId id, const record::Segment& segment, const Tier& tier);

  ShardId shard(int index) const { return {id, index}; }
  BlockChecksums checksums(int index) const { return {store, shard(index), index >= code.data_shards}; }
  uint64_t payload_bytes(uint64_t rows) const { return rows * code.data_shards * kPayloadBytes; }

  StoreId store;
  SegmentId id;
  erasure::Code code;
  boost::container::small_vector<Drive*, 12> drives = {};  // in shard order; null where one is missing
};

}  // namespace cairn::storage
