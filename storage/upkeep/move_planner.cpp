#include "storage/upkeep/move_planner.h"

#include <algorithm>

namespace cairn::storage {
namespace {

// Drives count as even while the emptiest is this full beside the fullest.
constexpr double kEvenEnough = 0.9;

bool can_receive(const Tier::Member& member) { return member.is_up() && !member.draining; }

std::vector<DriveId> drives_of(const record::Segment& segment) {
  std::vector<DriveId> drives;
  drives.reserve(segment.drives_size());
  for (const uint64_t drive : segment.drives()) drives.push_back(DriveId{drive});
  return drives;
}

}  // namespace

std::vector<Mender::Move> MovePlanner::evacuate(const record::Segment& segment, ShardMask shards) {
  std::vector<DriveId> drives = drives_of(segment);
  std::vector<Mender::Move> moves;
  const Health health = Health::of(segment, *view_);
  for (const ShardMask neediest : {health.gone | health.down, health.damaged, shards}) {
    for (const int shard : shards_in(shards & neediest)) {
      const Tier::Member* target = emptiest_for(drives, shard, segment);
      if (target == nullptr) continue;
      note_move(std::exchange(drives[shard], target->info.id), target->info.id, shard_bytes(segment));
      moves.push_back({shard, target->drive});
    }
    shards &= ~neediest;
  }
  return moves;
}

std::vector<Mender::Move> MovePlanner::rebalance(const record::Segment& segment) {
  const std::vector<DriveId> drives = drives_of(segment);
  const auto fullest = std::ranges::max_element(drives, {}, [this](DriveId id) { return fill(*view_->member(id)); });
  const auto shard = static_cast<int>(fullest - drives.begin());
  const Tier::Member& source = *view_->member(*fullest);
  const Tier::Member* target = emptiest_for(drives, shard, segment);
  const auto bytes = static_cast<int64_t>(shard_bytes(segment));
  if (target == nullptr || bytes == 0 || fill(*target) >= kEvenEnough * fill(source) ||
      fill(*target, bytes) > fill(source, -bytes)) {
    return {};
  }
  note_move(source.info.id, target->info.id, bytes);
  return {{shard, target->drive}};
}

bool MovePlanner::is_uneven() const {
  double least = 1;
  double most = 0;
  for (const Tier::Member& member : view_->members) {
    if (!can_receive(member)) continue;
    least = std::min(least, fill(member));
    most = std::max(most, fill(member));
  }
  return least < kEvenEnough * most;
}

double MovePlanner::fill(const Tier::Member& member, int64_t more_bytes) const {
  const auto stored = stored_bytes_.find(member.info.id);
  const double bytes = stored == stored_bytes_.end() ? 0 : static_cast<double>(stored->second);
  return (bytes + static_cast<double>(more_bytes)) / static_cast<double>(member.info.capacity_bytes);
}

const Tier::Member* MovePlanner::emptiest_for(std::span<const DriveId> drives, int shard,
                                              const record::Segment& segment) const {
  std::map<std::string, uint32_t> shards_by_domain;
  for (int other = 0; other < std::ssize(drives); ++other) {
    const Tier::Member* member = view_->member(drives[other]);
    if (other != shard && member != nullptr) ++shards_by_domain[domain_of(member->info, survive_)];
  }
  const Tier::Member* best = nullptr;
  for (const Tier::Member& member : view_->members) {
    if (!can_receive(member) || std::ranges::count(drives, member.info.id) > 0) continue;
    if (member.drive->load().free_bytes < shard_bytes(segment) || (best != nullptr && fill(member) >= fill(*best)))
      continue;
    if (segment.parity_shards() == 0 || shards_by_domain[domain_of(member.info, survive_)] < segment.parity_shards())
      best = &member;
  }
  return best;
}

void MovePlanner::note_move(DriveId from, DriveId to, uint64_t bytes) {
  stored_bytes_[from] -= std::min(bytes, stored_bytes_[from]);
  stored_bytes_[to] += bytes;
}

}  // namespace cairn::storage
