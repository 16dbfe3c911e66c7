#include "storage/reclaim/compactor.h"

#include <algorithm>

#include "base/async/future.h"

namespace cairn::storage {
namespace {

constexpr size_t kMaxBlobsAtOnce = 256;
constexpr uint64_t kBytesAtOnce = 4_MiB;

}  // namespace

Compactor::Compactor(Blobs& blobs)
    : store_(blobs.shared.store),
      extents_(blobs.extents),
      source_budget_(2 * kBytesAtOnce),
      stripe_budget_(2 * kBytesAtOnce),
      check_budget_(kBytesAtOnce),
      packer_(blobs.shared.segments, stripe_budget_, /*use_reserve=*/true),
      moved_bytes_(blobs.shared.metrics.counter("cairn_compacted_bytes_total", "Live bytes that compaction moved")) {}

Task<Result<bool>> Compactor::move_some(SegmentId segment) {
  const auto content = metadata::Range::with_prefix(content_prefix(segment));
  const metadata::Page page = CAIRN_TRY(co_await store_.scan(content, kMaxBlobsAtOnce));
  std::vector<Task<Result<void>>> moves;
  for (uint64_t bytes = 0; moves.size() < page.size() && bytes < kBytesAtOnce;) {
    const metadata::Page::View row = page[moves.size()];
    bytes += load_big_endian<uint64_t>(row.value);
    moves.push_back(move(last_id_in<BlobId>(row.key), segment));
  }
  const bool more = page.more || moves.size() < page.size();
  CAIRN_TRY(co_await all_succeed(std::move(moves)));
  co_return more;
}

Task<Result<void>> Compactor::move(BlobId id, SegmentId from) {
  const auto old = CAIRN_TRY(co_await metadata::load<record::Blob>(store_, blob_key(id)));
  if (!old.exists()) co_return {};
  PendingBlob moved{id, old.record};
  moved.record.clear_extents();
  for (const record::Extent& extent : old->extents()) {
    if (SegmentId{extent.segment()} == from) {
      moved.add(CAIRN_TRY(co_await copy(extent)));
    } else {
      *moved.record.add_extents() = extent;
    }
  }

  metadata::Batch batch;
  batch.require(blob_key(id), old.revision);
  batch.erase(content_key(from, id));
  moved.join(batch);
  const auto swapped = co_await store_.commit(std::move(batch));
  if (!swapped && !failed_with(swapped, Errc::conflict)) co_return std::unexpected(swapped.error());
  co_return {};
}

Task<Result<Written>> Compactor::copy(const record::Extent& extent) {
  const Slice source = CAIRN_TRY(co_await extents_.read({&extent, 1}, source_budget_));
  Written written = CAIRN_TRY(co_await packer_.write(source));
  const Slice copied = CAIRN_TRY(co_await extents_.read({&written.extent, 1}, check_budget_));
  if (text_of(copied.bytes) != text_of(source.bytes)) co_return fail(Errc::corrupt, "a copy differs from its source");
  moved_bytes_.Increment(static_cast<double>(source.size()));
  co_return written;
}

}  // namespace cairn::storage
