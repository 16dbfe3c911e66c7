#include "storage/upkeep/losses.h"

#include <algorithm>

#include "storage/blobs/pending_blob.h"

namespace cairn::storage {

Task<Result<bool>> Losses::examine(SegmentId segment, std::span<const RowRange> rows) {
  std::vector<BlobId> exposed;
  const auto note = [&](metadata::Page::View row) {
    const Holding holding = Holding::parse(row.value);
    const auto overlaps = [&](RowRange range) {
      return range.begin < holding.end_row && holding.first_row < range.end;
    };
    if (std::ranges::any_of(rows, overlaps)) exposed.push_back(last_id_in<BlobId>(row.key));
    return Result<void>();
  };
  if (!rows.empty()) {
    CAIRN_TRY(co_await for_each_row(blobs_.shared.store, metadata::Range::with_prefix(content_prefix(segment)), note));
  }
  std::vector<BlobId> unreadable;
  for (const BlobId blob : exposed) {
    if (!CAIRN_TRY(co_await is_readable(blob, segment))) unreadable.push_back(blob);
  }
  forget(segment);
  for (const BlobId blob : unreadable) {
    if (lost_.size() < kMaxBlobs) lost_.emplace(segment, blob);
  }
  co_return !exposed.empty();
}

void Losses::forget(SegmentId segment) {
  lost_.erase(lost_.lower_bound({segment, BlobId{0}}), lost_.upper_bound({segment, BlobId{~uint64_t{0}}}));
}

Task<Result<std::set<BlobId>>> Losses::blobs() {
  std::set<BlobId> blobs;
  for (const auto& [segment, blob] : auto(lost_)) {
    if (CAIRN_TRY(co_await blobs_.shared.store.get(content_key(segment, blob))).exists()) {
      blobs.insert(blob);
    } else {
      lost_.erase({segment, blob});
    }
  }
  co_return blobs;
}

Task<Result<bool>> Losses::is_readable(BlobId blob, SegmentId segment) {
  constexpr uint64_t kTrialBytes = 4_MiB;
  const auto stored = CAIRN_TRY(co_await metadata::load<record::Blob>(blobs_.shared.store, blob_key(blob)));
  for (uint64_t offset = 0;; offset += kTrialBytes) {
    const std::vector<record::Extent> parts = parts_of(stored->extents(), offset, kTrialBytes);
    if (parts.empty()) co_return true;
    for (const record::Extent& part : parts) {
      if (SegmentId{part.segment()} != segment) continue;
      const Pacer::Step step = Pacer::begin();
      const Result<Slice> read = co_await blobs_.extents.read(part, blobs_.read_budget);
      CAIRN_TRY(co_await pacer_.rest_or_stop(step));
      if (failed_with(read, Errc::corrupt) || failed_with(read, Errc::absent)) co_return false;
      CAIRN_TRY(read);
    }
  }
}

}  // namespace cairn::storage
