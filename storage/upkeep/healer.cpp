#include "storage/upkeep/healer.h"

#include <algorithm>

#include "storage/upkeep/census.h"
#include "storage/upkeep/restore_hold.h"
#include "storage/upkeep/segment_files.h"

namespace cairn::storage {
namespace {

using StoredSegment = metadata::Stored<record::Segment>;

std::unexpected<Error> busy() { return fail(Errc::conflict, "another job is at work on the segment"); }

// Takes the file off the list of strays, if it is there, and adds it if `is_stray`.
void set_stray(record::Segment& segment, uint64_t drive, int shard, bool is_stray) {
  auto& strays = *segment.mutable_strays();
  const auto is_it = [&](const auto& stray) { return stray.drive() == drive && std::cmp_equal(stray.shard(), shard); };
  strays.erase(std::ranges::remove_if(strays, is_it).begin(), strays.end());
  if (!is_stray) return;
  auto& stray = *strays.Add();
  stray.set_drive(drive);
  stray.set_shard(shard);
}

}  // namespace

std::shared_ptr<const void> Healer::claim(SegmentId id) {
  if (!claimed_.insert(id).second) return nullptr;
  return {this, [this, id, pin = segments_.pin({id})](const void*) { claimed_.erase(id); }};
}

Task<Result<Mender::Findings>> Healer::check(SegmentId id, Mender::Depth depth) {
  const auto claimed = claim(id);
  if (!claimed) co_return busy();
  auto segment = CAIRN_TRY(co_await metadata::load<record::Segment>(store_, segment_key(id)));
  if (!segment.exists() || segment->state() == record::Segment::DEAD) co_return Mender::Findings{};
  const SegmentLayout layout = CAIRN_TRY(segments_.layout_of(id, segment.record));
  const uint64_t rows = CAIRN_TRY(co_await total_holding(store_, id)).end_row;
  Mender::Findings findings = CAIRN_TRY(co_await mender_.check(layout, rows, depth));

  const bool blobs_are_exposed = CAIRN_TRY(co_await losses_.examine(id, findings.beyond_parity));
  const ShardMask damaged = findings.unmended | (blobs_are_exposed ? findings.beyond_mending : 0) |
                            (segment->damaged_shards() & layout.missing_shards());
  if (damaged == segment->damaged_shards()) co_return findings;
  if (segment->state() == record::Segment::OPEN) {
    // Changing its record would fence its writer. It is looked at again once it is sealed.
    segments_.retire(id);
    segments_.damage().add(id, damaged);
    co_return findings;
  }
  segment->set_damaged_shards(damaged);
  CAIRN_TRY(co_await save_segment(store_, id, segment));
  co_return findings;
}

Task<Result<void>> Healer::move(SegmentId id, StoredSegment segment, std::vector<Mender::Move> moves) {
  const auto claimed = claim(id);
  if (!claimed) co_return busy();
  const SegmentLayout layout = CAIRN_TRY(segments_.layout_of(id, segment.record));
  const Health health = Health::of(segment.record, *segments_.tier().view());
  for (const auto& [shard, target] : moves) set_stray(segment.record, std::to_underlying(target->id()), shard, true);
  CAIRN_TRY(co_await save_segment(store_, id, segment));

  const uint64_t rows = CAIRN_TRY(co_await total_holding(store_, id)).end_row;
  const Mender::Findings findings = CAIRN_TRY(co_await mender_.copy(layout, rows, moves, health.down));
  if (findings.unmended != 0) segments_.damage().add(id, findings.unmended);
  const bool has_holes = CAIRN_TRY(co_await losses_.examine(id, findings.beyond_parity));
  const auto replaces_gone = [&](const Mender::Move& move) { return (health.gone & mask_of(move.shard)) != 0; };
  // A shard that may yet give the rows that the new one lacks is not given up.
  if (has_holes && !std::ranges::all_of(moves, replaces_gone)) {
    co_return fail(Errc::corrupt, "too few of its shards are sound to make the others anew");
  }

  for (const auto& [shard, target] : moves) {
    set_stray(segment.record, std::to_underlying(target->id()), shard, false);
    if ((health.gone & mask_of(shard)) == 0) set_stray(segment.record, segment->drives(shard), shard, true);
    segment->set_drives(shard, std::to_underlying(target->id()));
    segment->set_damaged_shards((segment->damaged_shards() & ~mask_of(shard)) | (has_holes ? mask_of(shard) : 0));
  }
  CAIRN_TRY(co_await save_segment(store_, id, segment));
  CAIRN_TRY(co_await drop_strays(id, segment));
  if (has_holes) co_return fail(Errc::corrupt, "some of its rows have too few sound blocks to be made whole");
  co_return {};
}

Task<Result<void>> Healer::remove_strays(SegmentId id, StoredSegment segment) {
  const auto claimed = claim(id);
  if (!claimed || CAIRN_TRY(co_await store_.get(segment_key(id))).revision != segment.revision) co_return busy();
  co_return co_await drop_strays(id, segment);
}

// One on a drive that is missing stays on the list.
Task<Result<void>> Healer::drop_strays(SegmentId id, StoredSegment& segment) {
  if (CAIRN_TRY(co_await clean_up_is_held(store_))) co_return {};
  const auto strays = segment->strays();
  for (const auto& stray : strays) {
    const auto shard = static_cast<int>(stray.shard());
    if (co_await remove_shard(segments_.tier(), DriveId{stray.drive()}, {id, shard})) {
      set_stray(segment.record, stray.drive(), shard, false);
    }
  }
  if (segment->strays_size() == strays.size()) co_return {};
  co_return co_await save_segment(store_, id, segment);
}

}  // namespace cairn::storage
