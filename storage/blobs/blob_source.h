// Any range of one blob, from the cache or the drives. Used from one event loop.
#pragma once

#include "storage/blobs/blobs.h"

namespace cairn::storage {

class BlobSource {
 public:
  BlobSource(Blobs& blobs, BlobId id, uint64_t size_bytes) : blobs_(blobs), id_(id), size_bytes_(size_bytes) {}

  // Finds the blob now, so that it can be read after it is deleted for as long as the returned segments are pinned.
  Task<Result<std::vector<SegmentId>>> locate();

  // Where the first piece of [begin, end) is best ended, for pieces of about `piece_bytes`.
  uint64_t piece_end(uint64_t begin, uint64_t end, uint64_t piece_bytes) const;

  // Errc::absent if the blob has been deleted.
  Task<Result<Slices>> read(uint64_t offset, uint64_t length, Urgency urgency);

 private:
  using Located = std::shared_ptr<const metadata::Stored<record::Blob>>;

  Task<Result<void>> look_up();
  Task<Result<Slice>> read_and_cache(uint64_t begin, uint64_t end, Urgency urgency);
  Task<Result<Slice>> read_stored(uint64_t offset, uint64_t length, Urgency urgency);
  Task<Result<Slice>> read_located(Located blob, uint64_t offset, uint64_t length, Urgency urgency);
  Slice cached_part(uint64_t page, uint64_t begin, uint64_t end) const;

  Blobs& blobs_;
  BlobId id_;
  uint64_t size_bytes_;
  Located located_;
  uint64_t alignment_bytes_ = ReadCache::kPageBytes;
};

}  // namespace cairn::storage
