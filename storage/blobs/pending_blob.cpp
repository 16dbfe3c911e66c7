#include "storage/blobs/pending_blob.h"

#include <algorithm>

namespace cairn::storage {
namespace {

// Whether `next` is the stripe right after the last of `extent`, which is full and of the same height.
bool continues(const record::Extent& extent, const record::Extent& next, const SegmentLayout& layout) {
  return next.segment() == extent.segment() && next.cell_blocks() == extent.cell_blocks() && next.offset() == 0 &&
         extent.offset() + extent.length() == layout.payload_bytes(next.first_row() - extent.first_row());
}

}  // namespace

std::map<SegmentId, uint64_t> bytes_by_segment(const record::Blob& blob) {
  std::map<SegmentId, uint64_t> bytes;
  for (const record::Extent& extent : blob.extents()) bytes[SegmentId{extent.segment()}] += extent.length();
  return bytes;
}

void PendingBlob::add(Written written) {
  auto& extents = *record.mutable_extents();
  if (!extents.empty() && continues(*extents.rbegin(), written.extent, written.segment->layout())) {
    extents.rbegin()->set_length(extents.rbegin()->length() + written.extent.length());
  } else {
    extents.Add(std::move(written.extent));
  }
  if (std::ranges::find(segments, written.segment) == segments.end()) segments.push_back(std::move(written.segment));
}

void PendingBlob::join(metadata::Batch& batch) const {
  batch.put(blob_key(id), record.SerializeAsString());
  for (const auto& [segment, bytes] : bytes_by_segment(record)) batch.put(content_key(segment, id), big_endian(bytes));
  for (const auto& segment : segments) segment->join(batch);
}

}  // namespace cairn::storage
