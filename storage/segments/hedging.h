// When a read should stop waiting for a drive, and rebuild its blocks from the others. Used from one event loop.
#pragma once

#include "storage/segments/layout.h"

namespace cairn::storage {

// The shards on drives that lag, if k others are left.
ShardMask shards_to_avoid(const SegmentLayout& layout, ShardMask wanted, Instant now);

// How long reads of those shards should take at most. A drive that has been slow for long is held to its peers' pace.
Duration allowance_for(const SegmentLayout& layout, ShardMask shards);

// Whether k drives other than those of `waited_for` have kept up with a read that began at `began`. If not, the whole
// tier is busy, and further reads would only add to that.
bool others_kept_up(const SegmentLayout& layout, ShardMask waited_for, Instant began);

ShardMask lagging_shards(const SegmentLayout& layout);

// Tells the drives of the shards that were `asked` whether they answered in time.
void note_punctuality(const SegmentLayout& layout, ShardMask asked, ShardMask overdue);

// Allows a burst of hedges, and then one for every twenty reads.
class HedgeBudget {
 public:
  void note_read() { credit_ = std::min(credit_ + 1, kBurst * kReadsPerHedge); }
  bool take() {
    if (credit_ < kReadsPerHedge) return false;
    credit_ -= kReadsPerHedge;
    return true;
  }

 private:
  static constexpr int kReadsPerHedge = 20;
  static constexpr int kBurst = 128;

  int credit_ = kBurst * kReadsPerHedge;
};

}  // namespace cairn::storage
