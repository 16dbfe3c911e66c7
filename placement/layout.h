// A tier's drives, sorted into the failure domains that its rule names. Plain values, for any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/result.h"
#include "placement/topology.h"

namespace cairn::placement {

// No `survive` domain may hold more than `parity_shards` shards of a segment. Without parity nothing is survived, and
// there is no such limit.
struct Rule {
  int data_shards;
  int parity_shards;
  Domain survive;

  size_t shards() const { return static_cast<size_t>(data_shards) + parity_shards; }
  size_t max_shards_per_domain() const { return parity_shards > 0 ? parity_shards : shards(); }
};

// Positions in Layout::drives.
using DriveSet = std::vector<uint32_t>;

struct Layout {
  // Fails with Errc::invalid_argument and the reason if no set of these drives meets the rule.
  static Result<Layout> make(std::vector<DriveInfo> drives, Rule rule);

  Rule rule;
  std::vector<DriveInfo> drives;
  std::vector<DriveSet> domains;  // each drive is in exactly one
};

}  // namespace cairn::placement
