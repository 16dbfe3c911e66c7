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
    // Present, and not failing.
    bool is_up() const { return drive != nullptr && drive->load().usable; }

    placement::DriveInfo info;
    Drive* drive;  // null while it is missing; outlives the tier, even after it has left
    bool draining = false;
  };

  // The members at one moment.
  struct View {
    // Null for a drive that was replaced or drained.
    const Member* member(DriveId id) const;

    // Also null for one that is missing.
    Drive* find(DriveId id) const;

    std::vector<Member> members;
    std::map<DriveId, size_t> index_by_id;
    placement::Groups groups;
  };

  static Result<std::unique_ptr<Tier>> make(std::vector<Member> members, placement::Rule rule, uint64_t seed);

  // Fails, and changes nothing, if the members cannot meet the rule.
  Result<void> set_members(std::vector<Member> members);

  std::shared_ptr<const View> view() const;
  const placement::Rule& rule() const { return rule_; }

  // Drives for a new segment, other than those in `avoid`. Slow ones are left out if that costs no data shard.
  Result<placement::Placement> place(std::span<const DriveId> avoid);

  // Whether a new segment would have the full code, on drives with room to spare.
  bool can_widen();

  // Errc::no_space unless enough drives for the parity and one data shard have room.
  Task<Result<void>> check_room(bool use_reserve) const;

  // Call it once a second. A drive is slow while its queue has been deep for 30 calls in a row.
  void sample_queues();
  bool is_slow(DriveId id) const;

 private:
  Tier(placement::Rule rule, uint64_t seed) : rule_(rule), random_(seed) {}

  template <class Wanted>
  Result<placement::Placement> place_among(Wanted wanted);

  placement::Rule rule_;
  mutable std::mutex mutex_;
  std::shared_ptr<const View> view_;
  std::map<DriveId, int> deep_samples_;
  std::mt19937_64 random_;
};

}  // namespace cairn::storage
