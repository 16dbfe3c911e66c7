// The blobs that have been found unreadable. Repair and scrubs find them again after a restart. Used from one event
// loop.
#pragma once

#include <set>

#include "storage/blobs/blobs.h"
#include "storage/upkeep/pacer.h"

namespace cairn::storage {

// Rows [begin, end) of a segment.
struct RowRange {
  uint64_t begin;
  uint64_t end;
};

class Losses {
 public:
  static constexpr size_t kMaxBlobs = 100'000;

  Losses(Blobs& blobs, Pacer& pacer) : blobs_(blobs), pacer_(pacer) {}

  // Tries to read each blob that lies in those rows, which parity cannot make whole. What was known of the segment is
  // replaced. Returns whether any blob lies there.
  Task<Result<bool>> examine(SegmentId segment, std::span<const RowRange> rows);

  void forget_all() { lost_.clear(); }

  // Without those that have been deleted since.
  Task<Result<std::set<BlobId>>> blobs();

 private:
  void forget(SegmentId segment);
  Task<Result<bool>> is_readable(BlobId blob, SegmentId segment);

  Blobs& blobs_;
  Pacer& pacer_;
  std::set<std::pair<SegmentId, BlobId>> lost_;
};

}  // namespace cairn::storage
