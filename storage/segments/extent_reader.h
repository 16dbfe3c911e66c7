// Reads byte ranges of extents, fetching only the blocks that hold them. Used from one event loop.
#pragma once

#include "storage/segments/segments.h"
#include "storage/segments/shard_reader.h"

namespace cairn::storage {

using Extents = google::protobuf::RepeatedPtrField<record::Extent>;

// The extents that hold `length` bytes from `offset` of the concatenation of `extents`.
std::vector<record::Extent> parts_of(const Extents& extents, uint64_t offset, uint64_t length);

class ExtentReader {
 public:
  ExtentReader(Segments& segments, Metrics& metrics, uint64_t rebuild_budget_bytes)
      : segments_(segments), shards_(metrics, rebuild_budget_bytes) {}

  // The verified bytes of `extents`, end to end.
  Task<Result<Slice>> read(std::span<const record::Extent> extents, Budget& budget);

 private:
  Task<Result<void>> read_blocks(const record::Extent& extent, MutableBytes blocks);

  Segments& segments_;
  ShardReader shards_;
};

}  // namespace cairn::storage
