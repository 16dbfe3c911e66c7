// Moves the blobs that are left in a packed segment to fresh ones. Used from one event loop.
#pragma once

#include "storage/blobs/blobs.h"
#include "storage/blobs/pending_blob.h"

namespace cairn::storage {

// Each move is: read, write, flush, verify, then swap by compare-and-set. No object's record changes.
class Compactor {
 public:
  explicit Compactor(Blobs& blobs);

  // Moves the next few of the segment's blobs, and says whether any are left. One that changes meanwhile stays.
  Task<Result<bool>> move_some(SegmentId segment);

 private:
  Task<Result<void>> move(BlobId id, SegmentId from);
  Task<Result<Written>> copy(const record::Extent& extent);

  metadata::Store& store_;
  ExtentReader& extents_;
  Budget source_budget_;
  Budget stripe_budget_;
  Budget check_budget_;
  Packer packer_;  // its own: what has survived once tends to stay, and is best kept apart from new data
  prometheus::Counter& moved_bytes_;
};

}  // namespace cairn::storage
