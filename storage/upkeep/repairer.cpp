#include "storage/upkeep/repairer.h"

#include "base/async/future.h"
#include "base/log.h"
#include "storage/upkeep/restore_hold.h"
#include "storage/upkeep/segment_files.h"

namespace cairn::storage {
namespace {

using StoredSegment = metadata::Stored<record::Segment>;

constexpr size_t kSegmentsAtOnce = 6;

// Work that was left is tried again ever less often, until the drives change.
constexpr Duration kFirstRetry = std::chrono::seconds(1);
constexpr Duration kLastRetry = std::chrono::minutes(10);

}  // namespace

Repairer::Repairer(Blobs& blobs, Healer& healer, Pacer& pacer, Duration patience)
    : store_(blobs.shared.store),
      segments_(blobs.shared.segments),
      healer_(healer),
      pacer_(pacer),
      patience_(patience),
      retry_delay_(kFirstRetry) {}

Task<Result<void>> Repairer::run_pass() {
  CAIRN_TRY(co_await mend_reported());
  DriveStates states = look_at_drives();
  if (states != swept_states_) {
    retry_delay_ = kFirstRetry;
    healer_.losses().forget_all();  // a drive may have come back; the sweep finds those that are still lost
  } else if (now() < next_sweep_) {
    co_return {};
  }
  work_is_left_ = false;
  last_failure_.reset();
  sweeping_ = true;
  const Result<void> swept = co_await run_sweeps(states);
  sweeping_ = false;
  ++sweeps_ended_;
  swept_states_ = std::move(states);
  const bool retry = work_is_left_ || !swept;
  next_sweep_ = now() + (retry ? retry_delay_ : kLastRetry);
  retry_delay_ = retry ? std::min(2 * retry_delay_, kLastRetry) : kFirstRetry;
  co_return swept;
}

Repairer::DriveStates Repairer::look_at_drives() {
  DriveStates states;
  std::map<DriveId, Instant> down_since;
  for (const auto view = segments_.tier().view(); const Tier::Member& member : view->members) {
    const DriveId id = member.info.id;
    states[id] = member.draining ? DriveState::draining : DriveState::up;
    if (member.is_up()) continue;
    const Instant since = down_since[id] = down_since_.try_emplace(id, now()).first->second;
    states[id] = member.draining || now() - since >= patience_ ? DriveState::given_up : DriveState::down;
  }
  down_since_ = std::move(down_since);
  return states;
}

Task<Result<void>> Repairer::mend_reported() {
  for (const auto [id, shards] : segments_.damage().take()) {
    if (pacer_.stopping()) break;
    const auto segment = CAIRN_TRY(co_await metadata::load<record::Segment>(store_, segment_key(id)));
    if ((shards & ~segment->damaged_shards()) == 0) continue;  // known, and left to the sweeps
    const auto checked = co_await healer_.check(id, Mender::Depth::checksums);
    if (failed_with(checked, Errc::conflict)) segments_.damage().add(id, shards);
    if (checked && checked->unmended != 0) next_sweep_ = std::min(next_sweep_, now() + retry_delay_);
  }
  co_return {};
}

Task<Result<void>> Repairer::run_sweeps(DriveStates states) {
  const auto view = segments_.tier().view();
  const Census census = CAIRN_TRY(co_await Census::take(store_, *view, segments_));
  Sweep sweep{view, std::move(states), MovePlanner(view, segments_.tier().rule().survive, census.stored_bytes)};
  // What can still be saved comes first; what is beyond parity is only examined.
  for (const bool beyond_parity : {false, true}) {
    for (const auto [margin, count] : census.unsound_segments_by_margin) {
      sweep.margin = margin;
      if ((margin < 0) == beyond_parity && !CAIRN_TRY(co_await run_sweep(sweep))) co_return {};
    }
  }
  sweep.margin.reset();
  sweep.rebalancing = census.unsound_segments_by_margin.empty() && sweep.planner.is_uneven() &&
                      !CAIRN_TRY(co_await clean_up_is_held(store_));
  if (sweep.rebalancing || census.untidy_segments > 0) CAIRN_TRY(co_await run_sweep(sweep));
  co_return {};
}

// False if it broke off because the drives changed: what is most endangered must then be found anew.
Task<Result<bool>> Repairer::run_sweep(Sweep& sweep) {
  std::deque<Future<Result<void>>> under_way;
  metadata::Cursor cursor(store_, metadata::Range::with_prefix(segment_prefix()));
  bool current = true;
  Result<bool> advanced = true;
  while (current && (advanced = co_await cursor.advance()).value_or(false)) {
    for (size_t i = 0; i < cursor.page.size() && current; ++i) {
      const auto segment = metadata::parse<record::Segment>(cursor.page[i].value);
      if (!segment || !sweep.takes(*segment)) continue;
      under_way.emplace_back(
          tend(sweep, last_id_in<SegmentId>(cursor.page[i].key), {*segment, cursor.page[i].revision}));
      if (under_way.size() < kSegmentsAtOnce) continue;
      std::ignore = co_await under_way.front();
      under_way.pop_front();
      current = !pacer_.stopping() && look_at_drives() == sweep.states;
    }
  }
  for (Future<Result<void>>& each : under_way) std::ignore = co_await each;
  CAIRN_TRY(advanced);
  work_is_left_ |= !current;
  co_return current;
}

bool Repairer::Sweep::takes(const record::Segment& segment) const {
  if (segment.state() == record::Segment::DEAD) return false;
  const Health health = Health::of(segment, *view);
  return health.unsound() != 0 ? margin == health.margin() : !margin;
}

Task<Result<void>> Repairer::tend(Sweep& sweep, SegmentId id, StoredSegment segment) {
  const Result<void> outcome =
      co_await (sweep.margin ? restore_parity(sweep, id, std::move(segment)) : tidy(sweep, id, std::move(segment)));
  if (outcome) co_return {};
  work_is_left_ = true;
  if (outcome.error().code == Errc::conflict || pacer_.stopping()) co_return {};
  last_failure_ = Error{outcome.error().code, fmt::format("segment {}: {}", name_of(id), outcome.error().message)};
  static log::Throttle throttle;
  if (throttle.allows()) log::warning("repair cannot go on with a segment", {{"cause", last_failure_->message}});
  co_return {};
}

Task<Result<void>> Repairer::restore_parity(Sweep& sweep, SegmentId id, StoredSegment segment) {
  const Health health = Health::of(segment.record, *sweep.view);
  if (std::popcount(health.gone | health.down) > health.parity_shards) {
    const RowRange all{0, std::numeric_limits<uint64_t>::max()};
    CAIRN_TRY(co_await healer_.losses().examine(id, {&all, 1}));
    co_return {};
  }
  CAIRN_TRY(co_await close(id, segment));

  ShardMask to_move = health.gone | health.draining;
  for (const int shard : shards_in(health.down)) {
    if (sweep.states.at(DriveId{segment->drives(shard)}) == DriveState::given_up) to_move |= mask_of(shard);
  }
  if (health.damaged != 0) {
    const Mender::Findings findings = CAIRN_TRY(co_await healer_.check(id, Mender::Depth::checksums));
    segment = CAIRN_TRY(co_await metadata::load<record::Segment>(store_, segment_key(id)));
    if (segment->state() != record::Segment::SEALED) co_return {};
    to_move |= findings.unmended;
    work_is_left_ |= segment->damaged_shards() != 0;
  }
  std::vector<Mender::Move> moves = sweep.planner.evacuate(segment.record, to_move);
  if (moves.empty()) co_return {};
  co_return co_await healer_.move(id, std::move(segment), std::move(moves));
}

Task<Result<void>> Repairer::tidy(Sweep& sweep, SegmentId id, StoredSegment segment) {
  const Health health = Health::of(segment.record, *sweep.view);
  const bool to_widen = segment->narrowed() && segments_.tier().can_widen();
  if (segment->state() == record::Segment::OPEN && health.draining == 0 && !to_widen) co_return {};
  CAIRN_TRY(co_await close(id, segment));
  if (to_widen) {
    metadata::Batch batch;
    batch.put(review_key(id), {});
    CAIRN_TRY(co_await store_.commit(std::move(batch)));
    co_return {};
  }
  std::vector<Mender::Move> moves = sweep.planner.evacuate(segment.record, health.draining);
  if (health.draining == 0 && health.unsound() == 0 && sweep.rebalancing)
    moves = sweep.planner.rebalance(segment.record);
  if (!moves.empty()) co_return co_await healer_.move(id, std::move(segment), std::move(moves));
  if (health.draining != 0) co_return fail(Errc::no_space, "no other drive can take its shard");
  if (!segment->strays().empty()) co_return co_await healer_.remove_strays(id, std::move(segment));
  co_return {};
}

// Only a sealed segment's record may change.
Task<Result<void>> Repairer::close(SegmentId id, StoredSegment& segment) {
  if (segment->state() != record::Segment::OPEN) co_return {};
  segments_.retire(id);
  if (segments_.rows_written(id)) co_return fail(Errc::conflict, "blobs are still on their way into the segment");
  co_return co_await seal_segment(store_, CAIRN_TRY(segments_.layout_of(id, segment.record)), segment);
}

}  // namespace cairn::storage
