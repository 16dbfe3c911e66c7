#include "storage/tier.h"

#include <algorithm>

namespace cairn::storage {
namespace {

constexpr uint32_t kDeepQueue = 32;
constexpr int kDeepSamplesToBeSlow = 30;

}  // namespace

const Tier::Member* Tier::View::member(DriveId id) const {
  const auto found = index_by_id.find(id);
  return found == index_by_id.end() ? nullptr : &members[found->second];
}

Drive* Tier::View::find(DriveId id) const {
  const Member* found = member(id);
  return found == nullptr ? nullptr : found->drive;
}

Result<std::unique_ptr<Tier>> Tier::make(std::vector<Member> members, placement::Rule rule, uint64_t seed) {
  std::unique_ptr<Tier> tier(new Tier(rule, seed));
  CAIRN_TRY_SYNC(tier->set_members(std::move(members)));
  return tier;
}

Result<void> Tier::set_members(std::vector<Member> members) {
  std::vector<placement::DriveInfo> infos;
  std::map<DriveId, size_t> index_by_id;
  for (const Member& member : members) {
    index_by_id.emplace(member.info.id, infos.size());
    infos.push_back(member.info);
  }
  auto groups = CAIRN_TRY_SYNC(placement::Groups::make(std::move(infos), rule_));
  auto view = std::make_shared<const View>(std::move(members), std::move(index_by_id), std::move(groups));
  const std::scoped_lock lock(mutex_);
  view_ = std::move(view);
  return {};
}

std::shared_ptr<const Tier::View> Tier::view() const {
  const std::scoped_lock lock(mutex_);
  return view_;
}

template <class Wanted>
Result<placement::Placement> Tier::place_among(Wanted wanted) {
  const auto now = view();
  std::vector<placement::DriveLoad> loads;
  loads.reserve(now->members.size());
  for (const Member& member : now->members) {
    const bool candidate = member.drive != nullptr && !member.draining && wanted(member);
    loads.push_back(candidate ? member.drive->load() : placement::DriveLoad{});
  }
  const std::scoped_lock lock(mutex_);
  return now->groups.place(loads, random_);
}

Result<placement::Placement> Tier::place(std::span<const DriveId> avoid) {
  const auto allowed = [&](const Member& member) { return std::ranges::count(avoid, member.info.id) == 0; };
  auto fast = place_among([&](const Member& member) { return allowed(member) && !is_slow(member.info.id); });
  if (fast && fast->data_shards == rule_.data_shards) return fast;
  return place_among(allowed);
}

bool Tier::can_widen() {
  const auto placement = place_among(
      [](const Member& member) { return member.drive->load().free_bytes > member.info.capacity_bytes / 10; });
  return placement && placement->data_shards == rule_.data_shards;
}

Task<Result<void>> Tier::check_room(bool use_reserve) const {
  Result<void> refusal;
  int with_room = 0;
  for (const auto now = view(); const Member& member : now->members) {
    if (member.drive == nullptr) continue;
    Result<void> room = co_await member.drive->check_room(0, use_reserve);
    if (room && ++with_room > rule_.parity_shards) co_return {};
    if (failed_with(room, Errc::no_space)) refusal = std::move(room);
  }
  co_return refusal;
}

void Tier::sample_queues() {
  const std::scoped_lock lock(mutex_);
  std::map<DriveId, int> deep;
  for (const Member& member : view_->members) {
    if (member.drive == nullptr || member.drive->load().queue_depth <= kDeepQueue) continue;
    deep[member.info.id] = std::min(deep_samples_[member.info.id] + 1, kDeepSamplesToBeSlow);
  }
  deep_samples_ = std::move(deep);
}

bool Tier::is_slow(DriveId id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = deep_samples_.find(id);
  return found != deep_samples_.end() && found->second >= kDeepSamplesToBeSlow;
}

}  // namespace cairn::storage
