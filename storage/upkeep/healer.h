// Changes to one segment's record that come of work on its blocks. Used from one event loop.
#pragma once

#include <set>

#include "storage/upkeep/mender.h"

namespace cairn::storage {

// Each call fails with Errc::conflict if another is at work on the same segment, or its record changes meanwhile.
class Healer {
 public:
  Healer(Blobs& blobs, Pacer& pacer)
      : store_(blobs.shared.store),
        segments_(blobs.shared.segments),
        mender_(pacer, blobs.shared.metrics),
        losses_(blobs, pacer) {}

  // Verifies and mends the blocks that blobs need, and records what stays damaged.
  Task<Result<Mender::Findings>> check(SegmentId id, Mender::Depth depth);

  // Moves shards of a sealed segment to other drives: note the new files, write, flush, verify, swap by
  // compare-and-set, then free the old ones. A crash at any point leaves only strays that the record names.
  Task<Result<void>> move(SegmentId id, metadata::Stored<record::Segment> segment, std::vector<Mender::Move> moves);

  Task<Result<void>> remove_strays(SegmentId id, metadata::Stored<record::Segment> segment);

  Losses& losses() { return losses_; }
  const Mender& mender() const { return mender_; }

 private:
  // Keeps other calls, and the reclaimer, away from the segment's files. Null if another call has them.
  std::shared_ptr<const void> claim(SegmentId id);
  Task<Result<void>> drop_strays(SegmentId id, metadata::Stored<record::Segment>& segment);

  metadata::Store& store_;
  Segments& segments_;
  Mender mender_;
  Losses losses_;
  std::set<SegmentId> claimed_;
};

}  // namespace cairn::storage
