#include "storage/blobs/pending_blob.h"

#include <algorithm>

namespace cairn::storage {
namespace {

// Whether `next` is the stripe right after the last of `extent`, which is full and of the same height.
bool continues(const record::Extent& extent, const record::Extent& next, const SegmentLayout& layout) {
  return next.segment() == extent.segment() && next.cell_blocks() == extent.cell_blocks() && next.offset() == 0 &&
         extent.offset() + extent.length() == layout.payload_bytes(next.first_row() - extent.first_row());
}

Holding holding_in(const SegmentLayout& layout, const record::Blob& blob) {
  Holding holding;
  for (const record::Extent& extent : blob.extents()) {
    if (SegmentId{extent.segment()} != layout.id) continue;
    const uint64_t stripes = divide_up(extent.offset() + extent.length(), layout.payload_bytes(extent.cell_blocks()));
    holding.bytes += extent.length();
    holding.first_row = std::min(holding.first_row, extent.first_row());
    holding.end_row = std::max(holding.end_row, extent.first_row() + stripes * extent.cell_blocks());
  }
  return holding;
}

}  // namespace

Holding Holding::parse(std::string_view value) {
  const auto number = [&](size_t index) { return load_big_endian<uint64_t>(value.substr(index * sizeof(uint64_t))); };
  return {number(0), number(1), number(2)};
}

std::string Holding::serialise() const { return big_endian(bytes) + big_endian(first_row) + big_endian(end_row); }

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
  for (const auto& segment : segments) {
    batch.put(content_key(segment->layout().id, id), holding_in(segment->layout(), record).serialise());
    segment->join(batch);
  }
}

}  // namespace cairn::storage
