// A blob whose bytes are durable, but which exists only once a batch that it has joined is committed.
#pragma once

#include "storage/segments/packer.h"

namespace cairn::storage {

// The bytes that `blob` has in each segment.
std::map<SegmentId, uint64_t> bytes_by_segment(const record::Blob& blob);

// What one blob has in one segment: the value of its content row.
struct Holding {
  static Holding parse(std::string_view value);
  std::string serialise() const;

  uint64_t bytes = 0;
  uint64_t first_row = std::numeric_limits<uint64_t>::max();
  uint64_t end_row = 0;  // every row of the segment before this one has been written and flushed
};

// Dropping it uncommitted leaves garbage that the reclaimer frees.
struct PendingBlob {
  // Appends bytes that were written to a segment.
  void add(Written written);

  // Adds the blob's record to `batch`, and the conditions under which its segments still hold it.
  void join(metadata::Batch& batch) const;

  BlobId id = {};
  record::Blob record = {};
  std::vector<std::shared_ptr<SegmentWriter>> segments = {};
};

}  // namespace cairn::storage
