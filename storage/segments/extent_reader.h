// Reads byte ranges of extents, fetching only the blocks that hold them. Used from one event loop.
#pragma once

#include "base/metrics.h"
#include "storage/segments/band.h"
#include "storage/segments/hedging.h"
#include "storage/segments/segments.h"

namespace cairn::storage {

using Extents = google::protobuf::RepeatedPtrField<record::Extent>;

// The extents that hold `length` bytes from `offset` of the concatenation of `extents`.
std::vector<record::Extent> parts_of(const Extents& extents, uint64_t offset, uint64_t length);

// A read ahead never waits for memory, and fails with Errc::overloaded instead.
enum class Urgency { needed, ahead };

// Blocks that are bad, on a missing drive or overdue are rebuilt from the other shards.
class ExtentReader {
 public:
  ExtentReader(Segments& segments, Metrics& metrics, uint64_t rebuild_budget_bytes);

  // The verified bytes of `extent`. Errc::corrupt if some row has fewer than k sound blocks within reach.
  Task<Result<Slice>> read(record::Extent extent, Budget& budget, Urgency urgency = Urgency::needed);

 private:
  struct Race;
  struct Attempt;

  Task<Result<Slice>> read_hedged(SegmentLayout segment, const record::Extent& extent, Budget& budget, Urgency urgency);
  Task<> run(std::shared_ptr<Race> race, std::shared_ptr<Attempt> attempt);
  Task<Result<void>> fill(const SegmentLayout& layout, Band& band, ShardMask avoided);

  Segments& segments_;
  Budget rebuild_budget_;
  HedgeBudget hedge_budget_;
  prometheus::Counter& rebuilt_bytes_;
  prometheus::Counter& hedged_reads_;
};

}  // namespace cairn::storage
