// Chooses the drives for each new segment. No I/O and no clock. A Groups never changes, so threads may share one.
#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "base/ids.h"
#include "base/result.h"
#include "placement/layout.h"
#include "placement/topology.h"

namespace cairn::placement {

struct DriveLoad {
  bool usable;  // false for a drive that is down, or too full to take a segment
  uint64_t free_bytes;
  uint32_t queue_depth;
};

struct Placement {
  int data_shards;
  int parity_shards;
  std::vector<DriveId> drives;  // in shard order
};

// One tier's placement groups.
class Groups {
 public:
  // The same drives, in any order, always give the same groups. Fails with Errc::invalid_argument and the reason if
  // the layout cannot meet the rule.
  static Result<Groups> make(std::vector<DriveInfo> drives, Rule rule);

  // Picks a group, favouring free space and short queues; `loads` is parallel to the drives given to make. If no group
  // is wholly usable, makes one up from usable drives, with fewer data shards if need be. The parity and the domain
  // rule are never given up: where that leaves no data shard, fails with Errc::unavailable and the reason.
  Result<Placement> place(std::span<const DriveLoad> loads, std::mt19937_64& random) const;

 private:
  explicit Groups(Layout layout);

  // Empty if no group is wholly usable.
  DriveSet choose_group(std::span<const DriveLoad> loads, std::mt19937_64& random) const;

  // As many usable drives as the rule allows, up to k+m.
  DriveSet improvise_group(std::span<const DriveLoad> loads, std::mt19937_64& random) const;

  Layout layout_;
  std::vector<DriveSet> groups_;
};

}  // namespace cairn::placement
