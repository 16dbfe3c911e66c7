// Drives of one kind, with the code and the placement of the segments on them. Safe to use from any event loop.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <random>

#include "placement/groups.h"
#include "storage/drive.h"

namespace cairn::storage {

class Tier {
 public:
  struct Member {
    placement::DriveInfo info;
    Drive* drive;  // null while it is missing; outlives the tier
  };

  static Result<std::unique_ptr<Tier>> make(std::vector<Member> members, placement::Rule rule, uint64_t seed);

  // Null for a drive that is missing, or was replaced.
  Drive* find(DriveId id) const;

  // False for a drive that was replaced, and so will not come back.
  bool has_member(DriveId id) const { return drives_by_id_.contains(id); }

  // Drives for a new segment, other than those in `avoid`.
  Result<placement::Placement> place(std::span<const DriveId> avoid);

  const placement::Rule& rule() const { return rule_; }

 private:
  Tier(std::vector<Member> members, placement::Rule rule, placement::Groups groups, uint64_t seed);

  std::vector<Member> members_;
  std::map<DriveId, Drive*> drives_by_id_;
  placement::Rule rule_;
  placement::Groups groups_;
  std::mutex mutex_;
  std::mt19937_64 random_;
};

}  // namespace cairn::storage
