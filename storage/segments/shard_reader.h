// Verified reads of a segment's blocks, from their own drive or rebuilt from the others. Used from one event loop.
#pragma once

#include "base/async/budget.h"
#include "base/metrics.h"
#include "storage/segments/layout.h"

namespace cairn::storage {

class ShardReader {
 public:
  ShardReader(Metrics& metrics, uint64_t rebuild_budget_bytes);

  // Fills `blocks` with verified blocks of data shard `shard`, from `first_row` on. Errc::corrupt if some row has fewer
  // than k sound blocks within reach.
  Task<Result<void>> read(const SegmentLayout& layout, int shard, uint64_t first_row, MutableBytes blocks);

 private:
  Task<Result<void>> rebuild(const SegmentLayout& layout, int shard, uint64_t first_row, MutableBytes blocks);

  Budget rebuild_budget_;
  prometheus::Counter& rebuilt_bytes_;
};

}  // namespace cairn::storage
