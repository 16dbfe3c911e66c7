#include "storage/tier.h"

#include <algorithm>

namespace cairn::storage {

Result<std::unique_ptr<Tier>> Tier::make(std::vector<Member> members, placement::Rule rule, uint64_t seed) {
  std::vector<placement::DriveInfo> infos;
  infos.reserve(members.size());
  for (const Member& member : members) infos.push_back(member.info);
  auto groups = CAIRN_TRY_SYNC(placement::Groups::make(std::move(infos), rule));
  return std::unique_ptr<Tier>(new Tier(std::move(members), rule, std::move(groups), seed));
}

Tier::Tier(std::vector<Member> members, placement::Rule rule, placement::Groups groups, uint64_t seed)
    : members_(std::move(members)), rule_(rule), groups_(std::move(groups)), random_(seed) {
  for (const Member& member : members_) drives_by_id_.emplace(member.info.id, member.drive);
}

Drive* Tier::find(DriveId id) const {
  const auto found = drives_by_id_.find(id);
  return found == drives_by_id_.end() ? nullptr : found->second;
}

Result<placement::Placement> Tier::place(std::span<const DriveId> avoid) {
  std::vector<placement::DriveLoad> loads;
  loads.reserve(members_.size());
  for (const Member& member : members_) {
    const bool wanted = member.drive != nullptr && std::ranges::find(avoid, member.info.id) == avoid.end();
    loads.push_back(wanted ? member.drive->load() : placement::DriveLoad{});
  }
  const std::scoped_lock lock(mutex_);
  return groups_.place(loads, random_);
}

}  // namespace cairn::storage
