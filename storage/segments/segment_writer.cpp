#include "storage/segments/segment_writer.h"

#include <algorithm>

#include "base/async/future.h"
#include "storage/segments/stripe.h"

namespace cairn::storage {
namespace {

// For larger cells, writing the space twice costs more than allocating it on the way.
constexpr uint64_t kMaxPreparedCellBytes = 32_KiB;

}  // namespace

Task<Result<void>> SegmentWriter::record_in(metadata::Store& store) {
  metadata::Batch batch;
  batch.put(segment_key(layout_.id), stored_->SerializeAsString());
  batch.put(review_key(layout_.id), {});
  stored_.revision = CAIRN_TRY(co_await store.commit(std::move(batch)));
  co_return {};
}

bool SegmentWriter::sound() const {
  return !failed_ && std::ranges::all_of(layout_.drives, [](const Drive* drive) { return drive->load().usable; });
}

template <class Call>
Task<Result<void>> SegmentWriter::on_every_shard(Call call) {
  std::vector<Task<Result<void>>> calls;
  calls.reserve(layout_.code.shards());
  for (int shard = 0; shard < layout_.code.shards(); ++shard) calls.push_back(call(shard));
  Result<void> outcome = co_await all_succeed(std::move(calls));
  failed_ |= !outcome;
  co_return outcome;
}

Task<Result<record::Extent>> SegmentWriter::append(std::span<const Slice> pieces, Flush flush, Budget& budget) {
  uint64_t bytes = 0;
  for (const Slice& piece : pieces) bytes += piece.size();
  record::Extent extent;
  extent.set_segment(std::to_underlying(layout_.id));
  extent.set_cell_blocks(cell_blocks_for(bytes, layout_.code));
  extent.set_first_row(rows_.fetch_add(extent.cell_blocks()));
  extent.set_length(bytes);
  const uint64_t offset_bytes = extent.first_row() * kBlockBytes;
  const uint64_t cell_bytes = uint64_t{extent.cell_blocks()} * kBlockBytes;

  const Result<Buffer> cells = co_await budget.allocate(cell_bytes * layout_.code.shards());
  failed_ |= !cells;
  if (!cells) co_return std::unexpected(cells.error());
  encode_stripe(layout_, extent.first_row(), pieces, cells->bytes());

  if (offset_bytes + cell_bytes > allocated_bytes_) CAIRN_TRY(co_await check_room(cell_bytes));
  if (flush == Flush::now && cell_bytes <= kMaxPreparedCellBytes && offset_bytes + cell_bytes > prepared_end_bytes_) {
    CAIRN_TRY(co_await on_every_shard([&](int shard) { return prepare(shard, offset_bytes); }));
  }
  CAIRN_TRY(co_await on_every_shard([&](int shard) {
    const ConstBytes cell = cells->bytes().subspan(shard * cell_bytes, cell_bytes);
    return layout_.drives[shard]->write(layout_.shard(shard), offset_bytes, cell, flush);
  }));
  co_return extent;
}

Task<Result<void>> SegmentWriter::check_room(uint64_t cell_bytes) {
  for (Drive* drive : layout_.drives) {
    Result<void> room = co_await drive->check_room(cell_bytes, use_reserve_);
    failed_ |= !room;
    if (!room) co_return room;
  }
  co_return {};
}

Task<Result<void>> SegmentWriter::prepare(int shard, uint64_t offset_bytes) {
  prepared_end_bytes_ = CAIRN_TRY(co_await layout_.drives[shard]->prepare(layout_.shard(shard), offset_bytes));
  co_return {};
}

Task<Result<void>> SegmentWriter::flush() {
  CAIRN_TRY(co_await on_every_shard([this](int shard) { return layout_.drives[shard]->flush(layout_.shard(shard)); }));
  if (!sound()) co_return fail(Errc::io, "a drive failed while the bytes were being written; send them again");
  co_return {};
}

void SegmentWriter::join(metadata::Batch& batch) const {
  batch.require(segment_key(layout_.id), stored_.revision);
  if (!is_streamed()) return;
  record::Segment sealed = stored_.record;
  sealed.set_state(record::Segment::SEALED);
  sealed.set_rows(rows_);
  batch.put(segment_key(layout_.id), sealed.SerializeAsString());
  batch.erase(review_key(layout_.id));
}

}  // namespace cairn::storage
