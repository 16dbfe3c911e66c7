#include "storage/blobs/blob_writer.h"

namespace cairn::storage {
namespace {

// About 512 KiB, so that a sample usually comes from one drive.
constexpr uint64_t kStreamedCellBlocks = 128;

constexpr size_t kMaxPiecesUnderWay = 2;

Task<Result<Written>> stream(std::shared_ptr<SegmentWriter> segment, Slice piece, Budget& budget) {
  record::Extent extent = CAIRN_TRY(co_await segment->append({&piece, 1}, Flush::later, budget));
  co_return Written{std::move(extent), std::move(segment)};
}

}  // namespace

uint64_t BlobWriter::piece_bytes() const {
  if (size_bytes_ && *size_bytes_ <= kMaxPackedBlobBytes) return *size_bytes_ - appended_bytes_;
  const int data_shards =
      own_segment_ ? own_segment_->layout().code.data_shards : blobs_.shared.segments.tier().rule().data_shards;
  const uint64_t stripe_bytes = data_shards * kStreamedCellBlocks * kPayloadBytes;
  return size_bytes_ ? std::min(stripe_bytes, *size_bytes_ - appended_bytes_) : stripe_bytes;
}

Task<Result<void>> BlobWriter::append(Slice piece, bool is_last) {
  if (is_last && appended_bytes_ == 0) size_bytes_ = piece.size();
  appended_bytes_ += piece.size();
  if (size_bytes_ && *size_bytes_ <= kMaxTinyBlobBytes) {
    blob_.record.mutable_content()->append(text_of(piece.bytes));
    co_return {};
  }
  CAIRN_TRY(co_await settle(kMaxPiecesUnderWay - 1));
  if (size_bytes_ && *size_bytes_ <= kMaxPackedBlobBytes) {
    under_way_.emplace_back(blobs_.packer.write(std::move(piece)));
    co_return {};
  }
  if (!own_segment_) {
    own_segment_ =
        CAIRN_TRY(co_await blobs_.shared.segments.open({record::Segment::STREAMED, size_bytes_.value_or(0)}));
  }
  under_way_.emplace_back(stream(own_segment_, std::move(piece), blobs_.stripe_budget));
  co_return {};
}

Task<Result<PendingBlob>> BlobWriter::finish() {
  CAIRN_TRY(co_await settle(0));
  if (own_segment_) CAIRN_TRY(co_await own_segment_->flush());
  blob_.id = BlobId{CAIRN_TRY(co_await blobs_.shared.ids.next())};
  blob_.record.set_references(1);
  co_return std::move(blob_);
}

Task<Result<void>> BlobWriter::settle(size_t pieces_left) {
  for (; under_way_.size() > pieces_left; under_way_.pop_front()) blob_.add(CAIRN_TRY(co_await under_way_.front()));
  co_return {};
}

}  // namespace cairn::storage
