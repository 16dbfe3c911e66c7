// Forms a tier's placement groups, after Cidon and others' copysets. Data is lost only when more than m drives of one
// group fail together, so there are few groups; a drive is rebuilt from its partners, so they differ from one of its
// groups to the next. A pure function, for any thread.
#pragma once

#include <cstddef>
#include <vector>

#include "placement/layout.h"

namespace cairn::placement {

// For a drive of average capacity.
inline constexpr size_t kGroupsPerDrive = 8;

// Groups of k+m drives that meet the layout's rule. Every drive is in at least one, and in a number that follows its
// capacity as far as the rule allows. The order of the drives makes no difference to which ids are grouped. A small
// tier may get the same group several times, which gives that group more weight.
std::vector<DriveSet> form_copysets(const Layout& layout);

}  // namespace cairn::placement
