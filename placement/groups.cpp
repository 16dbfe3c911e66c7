#include "placement/groups.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/check.h"
#include "placement/copysets.h"

namespace cairn::placement {
namespace {

// The best of a few random groups keeps fill even. The best of all would send every writer to the same drives, since
// they all see the same slightly stale loads.
constexpr int kGroupsCompared = 4;

// A queue this deep counts against a drive as much as having half the free space.
constexpr double kBusyQueueDepth = 32;

// Free bytes, marked down for a long queue. Never zero.
double appeal_of(const DriveLoad& load) {
  return (static_cast<double>(load.free_bytes) + 1) / (1 + load.queue_depth / kBusyQueueDepth);
}

// Rises steeply as any one drive nears full.
double cost_of(const DriveSet& group, std::span<const DriveInfo> drives, std::span<const DriveLoad> loads) {
  double cost = 0;
  for (const uint32_t drive : group) {
    cost +=
        static_cast<double>(std::max(drives[drive].capacity_bytes, loads[drive].free_bytes)) / appeal_of(loads[drive]);
  }
  return cost;
}

// The first wholly usable group from `start` onwards and round again, or null.
const DriveSet* find_usable(std::span<const DriveSet> groups, size_t start, std::span<const DriveLoad> loads) {
  for (size_t step = 0; step < groups.size(); ++step) {
    const DriveSet& group = groups[(start + step) % groups.size()];
    if (std::ranges::all_of(group, [&](uint32_t drive) { return loads[drive].usable; })) return &group;
  }
  return nullptr;
}

size_t random_below(size_t limit, std::mt19937_64& random) {
  return std::uniform_int_distribution<size_t>(0, limit - 1)(random);
}

// A lottery in which the lowest tickets win, and a drive's chance follows its appeal.
struct Ticket {
  double number;
  uint32_t drive;
};

// Of the tickets from position `first` on, drops all but the lowest `count`.
void keep_lowest(std::vector<Ticket>& tickets, size_t first, size_t count) {
  if (tickets.size() <= first + count) return;
  const auto entrants = std::span(tickets).subspan(first);
  std::ranges::partial_sort(entrants, entrants.first(count).end(), {}, &Ticket::number);
  tickets.resize(first + count);
}

}  // namespace

Result<Groups> Groups::make(std::vector<DriveInfo> drives, Rule rule) {
  return Groups(CAIRN_TRY_SYNC(Layout::make(std::move(drives), rule)));
}

Groups::Groups(Layout layout) : layout_(std::move(layout)), groups_(form_copysets(layout_)) {}

Result<Placement> Groups::place(std::span<const DriveLoad> loads, std::mt19937_64& random) const {
  CAIRN_CHECK(loads.size() == layout_.drives.size());
  DriveSet group = choose_group(loads, random);
  if (group.empty()) group = improvise_group(loads, random);

  const int parity_shards = layout_.rule.parity_shards;
  const int data_shards = static_cast<int>(group.size()) - parity_shards;
  if (data_shards < 1) {
    return fail(Errc::unavailable,
                "the tier is read-only: {} of its {} drives are usable, and can take only {} of the {} shards that a "
                "write needs with `survive: {}`; bring drives back or free some space",
                std::ranges::count(loads, true, &DriveLoad::usable), loads.size(), group.size(), parity_shards + 1,
                name_of(layout_.rule.survive));
  }

  // Parity is not read, so a drive that always held it would take no share of the reads.
  const size_t first = random_below(group.size(), random);
  Placement placement{data_shards, parity_shards, {}};
  for (size_t shard = 0; shard < group.size(); ++shard) {
    placement.drives.push_back(layout_.drives[group[(first + shard) % group.size()]].id);
  }
  return placement;
}

DriveSet Groups::choose_group(std::span<const DriveLoad> loads, std::mt19937_64& random) const {
  DriveSet best;
  double best_cost = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kGroupsCompared; ++i) {
    const DriveSet* group = find_usable(groups_, random_below(groups_.size(), random), loads);
    if (group == nullptr) break;
    if (const double cost = cost_of(*group, layout_.drives, loads); cost < best_cost) {
      best = *group;
      best_cost = cost;
    }
  }
  return best;
}

DriveSet Groups::improvise_group(std::span<const DriveLoad> loads, std::mt19937_64& random) const {
  std::vector<Ticket> tickets;
  for (const DriveSet& domain : layout_.domains) {
    const size_t first = tickets.size();
    for (const uint32_t drive : domain) {
      if (loads[drive].usable) tickets.push_back({static_cast<double>(random()) / appeal_of(loads[drive]), drive});
    }
    keep_lowest(tickets, first, layout_.rule.max_shards_per_domain());
  }
  keep_lowest(tickets, 0, layout_.rule.shards());

  DriveSet group(tickets.size());
  std::ranges::transform(tickets, group.begin(), &Ticket::drive);
  return group;
}

}  // namespace cairn::placement
