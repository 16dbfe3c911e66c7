// Stores one blob as its size suggests: in its record, packed among others, or streamed into a segment of its own.
#pragma once

#include <deque>

#include "base/async/future.h"
#include "storage/blobs/blobs.h"
#include "storage/blobs/pending_blob.h"

namespace cairn::storage {

inline constexpr uint64_t kMaxTinyBlobBytes = 1_KiB;
inline constexpr uint64_t kMaxPackedBlobBytes = 2_MiB;

// Used from one event loop. May be dropped at any point.
class BlobWriter {
 public:
  BlobWriter(Blobs& blobs, std::optional<uint64_t> size_bytes) : blobs_(blobs), size_bytes_(size_bytes) {}

  // The best size for the next piece. Each piece becomes one stripe, so a shorter one costs an extent.
  uint64_t piece_bytes() const;

  // `piece` is not empty. May return before it is written. `is_last` matters only if the size was not known.
  Task<Result<void>> append(Slice piece, bool is_last);

  // Returns once every byte would survive a power cut. The blob has one reference.
  Task<Result<PendingBlob>> finish();

 private:
  Task<Result<void>> settle(size_t pieces_left);

  Blobs& blobs_;
  std::optional<uint64_t> size_bytes_;
  uint64_t appended_bytes_ = 0;
  PendingBlob blob_;
  std::shared_ptr<SegmentWriter> own_segment_;
  std::deque<Future<Result<Written>>> under_way_;
};

}  // namespace cairn::storage
