#include "storage/upkeep/compactor.h"

#include <algorithm>

#include "base/async/future.h"
#include "base/digest/crc.h"

namespace cairn::storage {
namespace {

constexpr size_t kMaxBlobsAtOnce = 256;
constexpr uint64_t kBytesAtOnce = 4_MiB;

std::unexpected<Error> differs() { return fail(Errc::corrupt, "a copy differs from its source"); }

uint64_t size_of(const record::Blob& blob) {
  uint64_t bytes = 0;
  for (const record::Extent& extent : blob.extents()) bytes += extent.length();
  return bytes;
}

}  // namespace

Compactor::Compactor(Blobs& blobs, Pacer& pacer)
    : blobs_(blobs),
      pacer_(pacer),
      store_(blobs.shared.store),
      extents_(blobs.extents),
      source_budget_(2 * kBytesAtOnce),
      stripe_budget_(2 * kBytesAtOnce),
      check_budget_(kBytesAtOnce),
      packer_(blobs.shared.segments, stripe_budget_, /*use_reserve=*/true),
      moved_bytes_(blobs.shared.metrics.counter("cairn_compacted_bytes_total", "Live bytes that compaction moved")) {}

Task<Result<bool>> Compactor::move_some(SegmentId segment, record::Segment::Kind kind) {
  const auto content = metadata::Range::with_prefix(content_prefix(segment));
  const metadata::Page page = CAIRN_TRY(co_await store_.scan(content, kMaxBlobsAtOnce));
  std::vector<Task<Result<void>>> moves;
  for (uint64_t bytes = 0; moves.size() < page.size() && bytes < kBytesAtOnce;) {
    const metadata::Page::View row = page[moves.size()];
    bytes += Holding::parse(row.value).bytes;
    moves.push_back(move(last_id_in<BlobId>(row.key), segment, kind));
  }
  const bool more = page.more || moves.size() < page.size();
  CAIRN_TRY(co_await all_succeed(std::move(moves)));
  co_return more;
}

Task<Result<void>> Compactor::move(BlobId id, SegmentId from, record::Segment::Kind kind) {
  const auto old = CAIRN_TRY(co_await metadata::load<record::Blob>(store_, blob_key(id)));
  if (!old.exists()) co_return {};
  PendingBlob moved =
      CAIRN_TRY(co_await (kind == record::Segment::PACKED ? repack(old.record, from) : restream(old.record)));
  moved.id = id;
  moved.record.set_references(old->references());

  metadata::Batch batch;
  batch.require(blob_key(id), old.revision);
  batch.erase(content_key(from, id));
  moved.join(batch);
  const auto swapped = co_await store_.commit(std::move(batch));
  if (!swapped && !failed_with(swapped, Errc::conflict)) co_return std::unexpected(swapped.error());
  co_return {};
}

Task<Result<PendingBlob>> Compactor::repack(const record::Blob& blob, SegmentId from) {
  PendingBlob moved;
  for (const record::Extent& extent : blob.extents()) {
    if (SegmentId{extent.segment()} == from) {
      moved.add(CAIRN_TRY(co_await copy(extent)));
    } else {
      *moved.record.add_extents() = extent;
    }
  }
  co_return moved;
}

Task<Result<PendingBlob>> Compactor::restream(const record::Blob& blob) {
  BlobWriter writer(blobs_, size_of(blob));
  const uint64_t source_crc = CAIRN_TRY(co_await crc_of(blob, &writer));
  PendingBlob moved = CAIRN_TRY(co_await writer.finish());
  if (CAIRN_TRY(co_await crc_of(moved.record, nullptr)) != source_crc) co_return differs();
  moved_bytes_.Increment(static_cast<double>(size_of(blob)));
  co_return moved;
}

// Also appends the bytes to `copy`, if there is one.
Task<Result<uint64_t>> Compactor::crc_of(const record::Blob& blob, BlobWriter* copy) {
  uint64_t crc = 0;
  for (uint64_t offset = 0; offset < size_of(blob);) {
    const Pacer::Step step = Pacer::begin();
    std::string piece;
    for (const auto& part : parts_of(blob.extents(), offset, copy != nullptr ? copy->piece_bytes() : kBytesAtOnce)) {
      piece += text_of(CAIRN_TRY(co_await extents_.read(part, check_budget_)).bytes);
    }
    offset += piece.size();
    crc = crc64nvme(crc, bytes_of(piece));
    if (copy != nullptr) CAIRN_TRY(co_await copy->append(Slice::of(std::move(piece)), /*is_last=*/false));
    CAIRN_TRY(co_await pacer_.rest_or_stop(step));
  }
  co_return crc;
}

Task<Result<Written>> Compactor::copy(const record::Extent& extent) {
  const Slice source = CAIRN_TRY(co_await extents_.read(extent, source_budget_));
  Written written = CAIRN_TRY(co_await packer_.write(source));
  const Slice copied = CAIRN_TRY(co_await extents_.read(written.extent, check_budget_));
  if (text_of(copied.bytes) != text_of(source.bytes)) co_return differs();
  moved_bytes_.Increment(static_cast<double>(source.size()));
  co_return written;
}

}  // namespace cairn::storage
