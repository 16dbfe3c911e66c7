// Moves the blobs that are left in a segment to fresh ones, which have the tier's code. Used from one event loop.
#pragma once

#include "storage/blobs/blob_writer.h"
#include "storage/upkeep/pacer.h"

namespace cairn::storage {

// Each move is: read, write, flush, verify, then swap by compare-and-set. No object's record changes.
class Compactor {
 public:
  Compactor(Blobs& blobs, Pacer& pacer);

  // Moves the next few of the segment's blobs, and says whether any are left. One that changes meanwhile stays.
  Task<Result<bool>> move_some(SegmentId segment, record::Segment::Kind kind);

 private:
  Task<Result<void>> move(BlobId id, SegmentId from, record::Segment::Kind kind);
  Task<Result<Written>> copy(const record::Extent& extent);

  Task<Result<PendingBlob>> repack(const record::Blob& blob, SegmentId from);
  Task<Result<PendingBlob>> restream(const record::Blob& blob);
  Task<Result<uint64_t>> crc_of(const record::Blob& blob, BlobWriter* copy);

  Blobs& blobs_;
  Pacer& pacer_;
  metadata::Store& store_;
  ExtentReader& extents_;
  Budget source_budget_;
  Budget stripe_budget_;
  Budget check_budget_;
  Packer packer_;  // its own: what has survived once tends to stay, and is best kept apart from new data
  prometheus::Counter& moved_bytes_;
};

}  // namespace cairn::storage
