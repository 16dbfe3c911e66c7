#include "storage/segments/segments.h"

#include "base/async/future.h"
#include "storage/segments/stripe.h"

namespace cairn::storage {
namespace {

record::Segment new_record(const placement::Placement& placement, record::Segment::Kind kind, WriterId writer) {
  record::Segment segment;
  segment.set_format(kSegmentFormat);
  segment.set_matrix(std::to_underlying(erasure::Matrix::isal_cauchy));
  segment.set_data_shards(placement.data_shards);
  segment.set_parity_shards(placement.parity_shards);
  for (const DriveId drive : placement.drives) segment.add_drives(std::to_underlying(drive));
  segment.set_kind(kind);
  segment.set_writer(std::to_underlying(writer));
  return segment;
}

Drive::Plan plan_for_shards(Segments::Plan plan, erasure::Code code) {
  return {.expected_bytes = cell_blocks_for(plan.payload_bytes, code) * kBlockBytes,
          .allocate = plan.kind == record::Segment::STREAMED,
          .use_reserve = plan.use_reserve};
}

Task<Result<void>> create_shards(const SegmentLayout& layout, Drive::Plan shard_plan, std::vector<DriveId>& refused) {
  std::vector<Task<Result<void>>> creations;
  creations.reserve(layout.code.shards());
  for (int shard = 0; shard < layout.code.shards(); ++shard) {
    creations.push_back(layout.drives[shard]->create(layout.shard(shard), shard_plan));
  }
  Result<void> outcome;
  const std::vector<Result<void>> created = co_await when_all(std::move(creations));
  for (size_t shard = 0; shard < created.size(); ++shard) {
    if (created[shard]) continue;
    refused.push_back(layout.drives[shard]->id());
    outcome = created[shard];
  }
  co_return outcome;
}

}  // namespace

Task<Result<std::shared_ptr<SegmentWriter>>> Segments::open(Plan plan) {
  CAIRN_TRY(co_await tier_.check_room(plan.use_reserve));
  std::vector<DriveId> refused;
  placement::Placement placement = CAIRN_TRY(tier_.place(refused));
  while (true) {
    const size_t refused_before = refused.size();
    auto writer = co_await open_on(placement, plan, refused);
    if (refused.size() == refused_before) co_return writer;
    auto elsewhere = tier_.place(refused);
    if (!elsewhere) co_return writer;  // the drive's own error says more
    placement = std::move(*elsewhere);
  }
}

Task<Result<std::shared_ptr<SegmentWriter>>> Segments::open_on(const placement::Placement& placement, Plan plan,
                                                               std::vector<DriveId>& refused) {
  const SegmentId id{CAIRN_TRY(co_await ids_.next())};
  record::Segment segment = new_record(placement, plan.kind, writer_);
  segment.set_narrowed(placement.data_shards < tier_.rule().data_shards);
  const auto forget = [this, id](const SegmentWriter* done) {
    const std::scoped_lock lock(mutex_);
    writers_.erase(id);
    delete done;
  };
  SegmentLayout layout = CAIRN_TRY(layout_of(id, segment));
  for (int shard = 0; shard < layout.code.shards(); ++shard) {
    if (layout.drives[shard] != nullptr) continue;
    refused.push_back(placement.drives[shard]);
    co_return fail(Errc::io, "a drive has just gone");
  }
  const Drive::Plan shard_plan = plan_for_shards(plan, layout.code);
  const std::shared_ptr<SegmentWriter> writer(new SegmentWriter(std::move(layout), segment, shard_plan), forget);
  {
    // Known here before it is recorded, or the reclaimer would take it for abandoned.
    const std::scoped_lock lock(mutex_);
    writers_.emplace(id, writer.get());
  }
  CAIRN_TRY(co_await writer->record_in(store_));
  CAIRN_TRY(co_await create_shards(writer->layout(), shard_plan, refused));
  if (!writer->is_streamed()) {
    const std::scoped_lock lock(mutex_);
    kept_open_.emplace(id, writer);
  }
  co_return writer;
}

void Segments::retire(SegmentId segment) {
  std::unique_lock lock(mutex_);
  const auto share = kept_open_.extract(segment);
  lock.unlock();  // the last share takes the lock as it goes
}

std::optional<uint64_t> Segments::rows_written(SegmentId segment) const {
  const std::scoped_lock lock(mutex_);
  const auto found = writers_.find(segment);
  if (found == writers_.end()) return std::nullopt;
  return found->second->rows();
}

Task<Result<SegmentLayout>> Segments::find(SegmentId segment) {
  const auto stored = CAIRN_TRY(co_await metadata::load<record::Segment>(store_, segment_key(segment)));
  if (!stored.exists()) co_return fail(Errc::absent, "segment {} has been freed", name_of(segment));
  co_return layout_of(segment, stored.record);
}

Segments::Pin Segments::pin(std::vector<SegmentId> segments) {
  const std::scoped_lock lock(mutex_);
  for (const SegmentId segment : segments) ++pins_[segment];
  return {this, [this, held = std::move(segments)](const void*) {
            const std::scoped_lock release_lock(mutex_);
            for (const SegmentId segment : held) {
              if (--pins_[segment] == 0) pins_.erase(segment);
            }
          }};
}

bool Segments::pinned(SegmentId segment) const {
  const std::scoped_lock lock(mutex_);
  return pins_.contains(segment);
}

}  // namespace cairn::storage
