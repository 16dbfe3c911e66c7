#include "storage/blobs/blob_reader.h"

namespace cairn::storage {
namespace {

constexpr uint64_t kPieceBytes = 1_MiB;
constexpr size_t kMaxPiecesAhead = 4;

Task<Result<Slices>> read_owned(std::shared_ptr<BlobSource> source, uint64_t offset, uint64_t length, Urgency urgency) {
  co_return co_await source->read(offset, length, urgency);
}

}  // namespace

Task<Result<BlobReader>> BlobReader::open(Blobs& blobs, std::vector<BlobRange> ranges) {
  BlobReader reader(blobs);
  reader.spans_.reserve(ranges.size());
  for (const BlobRange& range : ranges) {
    auto source = std::make_shared<BlobSource>(blobs, range.blob, range.blob_bytes);
    reader.spans_.push_back({std::move(source), range.offset, range.offset + range.length});
  }
  const bool is_one_piece = ranges.size() == 1 && ranges.front().length <= kPieceBytes;  // which is read at once
  if (!is_one_piece) CAIRN_TRY(co_await reader.secure());
  co_return reader;
}

Task<Result<void>> BlobReader::secure() {
  if (pin_) co_return {};
  std::vector<SegmentId> segments;
  for (const Span& span : spans_) {
    for (const SegmentId segment : CAIRN_TRY(co_await span.source->locate())) segments.push_back(segment);
  }
  pin_ = blobs_.shared.segments.pin(std::move(segments));
  co_return {};
}

// A reader waits for memory only while it holds none, or two could wait for each other.
Task<Result<Slices>> BlobReader::next() {
  Result<Slices> bytes;
  const bool was_ahead = !ahead_.empty();
  if (was_ahead) bytes = co_await ahead_.front().bytes;
  if (!was_ahead || failed_with(bytes, Errc::overloaded)) {
    if (was_ahead) give_back(0);
    if (!request_piece(Urgency::needed)) co_return Slices{};
    bytes = co_await ahead_.front().bytes;
  }
  delivered_ = ahead_.front().end;
  ahead_.pop_front();
  while (bytes && ahead_.size() < depth_ && !memory_is_wanted() && request_piece(Urgency::ahead)) continue;
  depth_ = std::min(depth_ + 1, kMaxPiecesAhead);
  co_return bytes;
}

void BlobReader::give_back(uint64_t unused_bytes) {
  ahead_.clear();
  delivered_.offset -= unused_bytes;
  requested_ = delivered_;
  depth_ = 0;
}

bool BlobReader::request_piece(Urgency urgency) {
  if (spans_.empty()) return false;
  if (spans_[requested_.span].begin + requested_.offset == spans_[requested_.span].end) {
    if (requested_.span + 1 == spans_.size()) return false;
    requested_ = {requested_.span + 1, 0};
  }
  const Span& span = spans_[requested_.span];
  const uint64_t begin = span.begin + requested_.offset;
  const uint64_t end = span.source->piece_end(begin, span.end, kPieceBytes);
  requested_.offset += end - begin;
  ahead_.push_back({Future(read_owned(span.source, begin, end - begin, urgency)), requested_});
  return true;
}

}  // namespace cairn::storage
