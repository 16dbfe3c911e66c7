#include "storage/upkeep/census.h"

namespace cairn::storage {

Health Health::of(const record::Segment& segment, const Tier::View& view) {
  Health health{.parity_shards = static_cast<int>(segment.parity_shards()), .damaged = segment.damaged_shards()};
  for (int shard = 0; shard < segment.drives_size(); ++shard) {
    const Tier::Member* member = view.member(DriveId{segment.drives(shard)});
    if (member == nullptr) {
      health.gone |= mask_of(shard);
    } else if (!member->is_up()) {
      health.down |= mask_of(shard);
    }
    if (member != nullptr && member->draining) health.draining |= mask_of(shard);
  }
  return health;
}

Task<Result<Census>> Census::take(metadata::Reader& store, const Tier::View& view, const Segments& segments) {
  Census census;
  record::Segment segment;
  const auto count = [&](metadata::Page::View row) -> Result<void> {
    CAIRN_TRY_SYNC(metadata::parse_into(segment, row.value));
    if (segment.state() == record::Segment::OPEN)
      segment.set_rows(segments.rows_written(last_id_in<SegmentId>(row.key)).value_or(0));
    if (segment.state() == record::Segment::DEAD) return {};
    for (const uint64_t drive : segment.drives()) census.stored_bytes[DriveId{drive}] += shard_bytes(segment);

    const Health health = Health::of(segment, view);
    census.least_margin = std::min(health.margin(), census.least_margin.value_or(health.margin()));
    if (health.unsound() != 0) ++census.unsound_segments_by_margin[health.margin()];
    census.unsound_bytes += std::popcount(health.unsound()) * shard_bytes(segment);
    if (health.damaged != 0) ++census.damaged_segments;
    if (segment.narrowed() || !segment.strays().empty() || health.draining != 0) ++census.untidy_segments;
    return {};
  };
  CAIRN_TRY(co_await for_each_row(store, metadata::Range::with_prefix(segment_prefix()), count));
  co_return census;
}

}  // namespace cairn::storage
