#include "storage/blobs/blob_source.h"

#include "storage/blobs/pending_blob.h"

namespace cairn::storage {
namespace {

constexpr uint64_t kPageBytes = ReadCache::kPageBytes;

}  // namespace

Task<Result<std::vector<SegmentId>>> BlobSource::locate() {
  CAIRN_TRY(co_await look_up());
  std::vector<SegmentId> segments;
  for (const auto& [segment, bytes] : bytes_by_segment(located_->record)) segments.push_back(segment);
  if (segments.size() != 1) co_return segments;

  // Rebuilding one cell takes the whole stripe, so where shards are missing a read might as well want all of it.
  const auto layout = co_await blobs_.shared.segments.find(segments.front());
  const record::Extent& first = located_->record.extents(0);
  if (layout && first.offset() == 0 && layout->missing_shards() != 0) {
    alignment_bytes_ = layout->payload_bytes(first.cell_blocks());
  }
  co_return segments;
}

uint64_t BlobSource::piece_end(uint64_t begin, uint64_t end, uint64_t piece_bytes) const {
  if (end - begin > piece_bytes) {
    end = std::min(end, round_down(begin + std::max(piece_bytes, alignment_bytes_), alignment_bytes_));
  }
  // A streamed blob's last, lower stripe is an extent of its own.
  const bool has_tail = located_ && located_->record.extents_size() > 1;
  const uint64_t tail = has_tail ? located_->record.extents(0).length() : 0;
  return begin < tail && tail < end ? tail : end;
}

Task<Result<void>> BlobSource::look_up() {
  auto blob = CAIRN_TRY(co_await metadata::load<record::Blob>(blobs_.shared.store, blob_key(id_)));
  if (!blob.exists()) co_return fail(Errc::absent, "the object was deleted while it was being read");
  located_ = std::make_shared<const metadata::Stored<record::Blob>>(std::move(blob));
  co_return {};
}

// Cached pages at either end are used. What lies between is one read, which costs little more than a part of it.
Task<Result<Slices>> BlobSource::read(uint64_t offset, uint64_t length, Urgency urgency) {
  uint64_t begin = offset;
  uint64_t end = offset + length;
  Slices slices;
  while (begin < end) {
    Slice part = cached_part(begin / kPageBytes, begin, end);
    if (part.size() == 0) break;
    begin += part.size();
    slices.push_back(std::move(part));
  }
  Slices tail;
  while (begin < end) {
    Slice part = cached_part((end - 1) / kPageBytes, begin, end);
    if (part.size() == 0) break;
    end -= part.size();
    tail.push_back(std::move(part));
  }
  if (begin < end) {
    blobs_.cache_miss_bytes.Increment(static_cast<double>(end - begin));
    slices.push_back(CAIRN_TRY(co_await read_and_cache(begin, end, urgency)));
  }
  if (end - begin < length) blobs_.cache_hit_bytes.Increment(static_cast<double>(length - (end - begin)));
  slices.insert(slices.end(), tail.rbegin(), tail.rend());
  co_return slices;
}

Slice BlobSource::cached_part(uint64_t page, uint64_t begin, uint64_t end) const {
  Slice cached = blobs_.shared.cache.find({id_, page});
  if (cached.size() == 0) return cached;
  const uint64_t page_begin = page * kPageBytes;
  const uint64_t from = std::max(begin, page_begin);
  cached.bytes = cached.bytes.subspan(from - page_begin, std::min(end, page_begin + kPageBytes) - from);
  return cached;
}

// Reads more than it was asked for only to complete a page that the cache wants.
Task<Result<Slice>> BlobSource::read_and_cache(uint64_t begin, uint64_t end, Urgency urgency) {
  ReadCache& cache = blobs_.shared.cache;
  const auto end_of = [this](uint64_t page) { return std::min((page + 1) * kPageBytes, size_bytes_); };
  std::vector<uint64_t> wanted_pages;
  for (uint64_t page = begin / kPageBytes; page * kPageBytes < end; ++page) {
    if (cache.note_miss({id_, page}, size_bytes_ <= kPageBytes)) wanted_pages.push_back(page);
  }
  const uint64_t read_begin = wanted_pages.empty() ? begin : std::min(begin, wanted_pages.front() * kPageBytes);
  const uint64_t read_end = wanted_pages.empty() ? end : std::max(end, end_of(wanted_pages.back()));

  const Slice read = CAIRN_TRY(co_await read_stored(read_begin, read_end - read_begin, urgency));
  for (const uint64_t page : wanted_pages) {
    cache.insert({id_, page}, read.bytes.subspan(page * kPageBytes - read_begin, end_of(page) - page * kPageBytes));
  }
  co_return read.part(begin - read_begin, end - begin);
}

Task<Result<Slice>> BlobSource::read_located(Located blob, uint64_t offset, uint64_t length, Urgency urgency) {
  if (const std::string_view content = blob->record.content(); !content.empty()) {
    co_return Slice{blob, bytes_of(content.substr(std::min(offset, content.size()), length))};
  }
  const std::vector<record::Extent> parts = parts_of(blob->record.extents(), offset, length);
  if (parts.size() == 1) co_return co_await blobs_.extents.read(parts.front(), blobs_.read_budget, urgency);
  // Each part's buffer goes back before the next is asked for, so that no two reads wait for each other's memory.
  std::string joined;
  for (const record::Extent& part : parts) {
    joined += text_of(CAIRN_TRY(co_await blobs_.extents.read(part, blobs_.read_budget, urgency)).bytes);
  }
  co_return Slice::of(std::move(joined));
}

// A reader that finds a segment gone looks its blob up again: compaction may have moved it.
Task<Result<Slice>> BlobSource::read_stored(uint64_t offset, uint64_t length, Urgency urgency) {
  if (!located_) CAIRN_TRY(co_await look_up());
  while (true) {
    const Located blob = located_;
    Result<Slice> read = co_await read_located(blob, offset, length, urgency);
    if (read && read->size() != length) co_return fail(Errc::corrupt, "a blob is shorter than its object says");
    if (read || failed_with(read, Errc::overloaded)) co_return read;
    CAIRN_TRY(co_await look_up());
    if (located_->revision == blob->revision) co_return fail(Errc::corrupt, "{}", read.error().message);
  }
}

}  // namespace cairn::storage
