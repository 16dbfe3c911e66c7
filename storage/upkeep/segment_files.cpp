#include "storage/upkeep/segment_files.h"

namespace cairn::storage {

Task<Result<Holding>> total_holding(metadata::Reader& store, SegmentId segment) {
  Holding total;
  CAIRN_TRY(co_await for_each_row(store, metadata::Range::with_prefix(content_prefix(segment)),
                                  [&](metadata::Page::View row) {
                                    const Holding each = Holding::parse(row.value);
                                    total = {total.bytes + each.bytes, std::min(total.first_row, each.first_row),
                                             std::max(total.end_row, each.end_row)};
                                    return Result<void>();
                                  }));
  co_return total;
}

std::vector<std::pair<DriveId, int>> files_of(const record::Segment& segment) {
  std::vector<std::pair<DriveId, int>> files;
  files.reserve(segment.drives_size() + segment.strays_size());
  for (int shard = 0; shard < segment.drives_size(); ++shard) files.emplace_back(DriveId{segment.drives(shard)}, shard);
  for (const auto& stray : segment.strays()) files.emplace_back(DriveId{stray.drive()}, stray.shard());
  return files;
}

Task<Result<void>> remove_shard(const Tier& tier, DriveId drive, ShardId shard) {
  const auto view = tier.view();
  const Tier::Member* member = view->member(drive);
  if (member == nullptr) co_return {};
  if (member->drive == nullptr) co_return fail(Errc::unavailable, "one of its files is on a drive that is missing");
  co_return co_await member->drive->remove(shard);
}

Task<Result<void>> seal_segment(metadata::Store& store, const SegmentLayout& layout,
                                metadata::Stored<record::Segment>& segment) {
  uint64_t longest_bytes = 0;
  for (const int shard : shards_in(layout.all_shards() & ~layout.missing_shards())) {
    longest_bytes =
        std::max(longest_bytes, (co_await layout.drives[shard]->size_bytes(layout.shard(shard))).value_or(0));
  }
  segment->set_rows(divide_up(longest_bytes, kBlockBytes));
  segment->set_state(record::Segment::SEALED);
  co_return co_await save_segment(store, layout.id, segment);
}

Task<Result<void>> save_segment(metadata::Store& store, SegmentId id, metadata::Stored<record::Segment>& segment,
                                metadata::Batch batch) {
  batch.require(segment_key(id), segment.revision);
  batch.put(segment_key(id), segment->SerializeAsString());
  segment.revision = CAIRN_TRY(co_await store.commit(std::move(batch)));
  co_return {};
}

}  // namespace cairn::storage
