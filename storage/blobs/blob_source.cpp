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
  co_return segments;
}

Task<Result<void>> BlobSource::look_up() {
  auto blob = CAIRN_TRY(co_await metadata::load<record::Blob>(blobs_.shared.store, blob_key(id_)));
  if (!blob.exists()) co_return fail(Errc::absent, "the object was deleted while it was being read");
  located_ = std::make_shared<const metadata::Stored<record::Blob>>(std::move(blob));
  co_return {};
}

// Cached pages at either end are used. What lies between is one read, which costs little more than a part of it.
Task<Result<Slices>> BlobSource::read(uint64_t offset, uint64_t length) {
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
    slices.push_back(CAIRN_TRY(co_await read_and_cache(begin, end)));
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
Task<Result<Slice>> BlobSource::read_and_cache(uint64_t begin, uint64_t end) {
  ReadCache& cache = blobs_.shared.cache;
  const auto end_of = [this](uint64_t page) { return std::min((page + 1) * kPageBytes, size_bytes_); };
  std::vector<uint64_t> wanted_pages;
  for (uint64_t page = begin / kPageBytes; page * kPageBytes < end; ++page) {
    if (cache.note_miss({id_, page}, size_bytes_ <= kPageBytes)) wanted_pages.push_back(page);
  }
  const uint64_t read_begin = wanted_pages.empty() ? begin : std::min(begin, wanted_pages.front() * kPageBytes);
  const uint64_t read_end = wanted_pages.empty() ? end : std::max(end, end_of(wanted_pages.back()));

  const Slice read = CAIRN_TRY(co_await read_stored(read_begin, read_end - read_begin));
  for (const uint64_t page : wanted_pages) {
    cache.insert({id_, page}, read.bytes.subspan(page * kPageBytes - read_begin, end_of(page) - page * kPageBytes));
  }
  co_return read.part(begin - read_begin, end - begin);
}

// A reader that finds a segment gone looks its blob up again: compaction may have moved it.
Task<Result<Slice>> BlobSource::read_stored(uint64_t offset, uint64_t length) {
  if (!located_) CAIRN_TRY(co_await look_up());
  while (true) {
    const Located blob = located_;
    const std::string& content = blob->record.content();
    Result<Slice> read = content.empty() ? co_await blobs_.extents.read(
                                               parts_of(blob->record.extents(), offset, length), blobs_.read_budget)
                                         : Slice{blob, bytes_of(std::string_view(content).substr(offset, length))};
    if (read && read->size() != length) co_return fail(Errc::corrupt, "a blob is shorter than its object says");
    if (read || failed_with(read, Errc::overloaded)) co_return read;
    CAIRN_TRY(co_await look_up());
    if (located_->revision == blob->revision) co_return fail(Errc::corrupt, "{}", read.error().message);
  }
}

}  // namespace cairn::storage
