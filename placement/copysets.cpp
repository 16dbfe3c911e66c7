#include "placement/copysets.h"

#include <algorithm>
#include <compare>
#include <set>
#include <utility>

#include "base/bytes.h"

namespace cairn::placement {
namespace {

// A drive's claim to a place in its next group.
struct Turn {
  double due;
  DriveId id;  // breaks ties
  uint32_t drive;
  uint32_t domain;
  uint32_t groups_joined;

  auto operator<=>(const Turn&) const = default;
};

// Deals drives into groups in the order of their turns. A drive has one turn in every period, at a moment hashed from
// its id, and a larger drive has a shorter period. So equal drives are dealt as a series of shuffles.
class Dealer {
 public:
  explicit Dealer(const Layout& layout)
      : layout_(layout), turns_(layout.domains.size()), drives_left_out_(layout.drives.size()) {
    for (uint32_t domain = 0; domain < layout.domains.size(); ++domain) {
      for (const uint32_t drive : layout.domains[domain]) turns_[domain].insert(turn_of(drive, domain, 0));
      open_domains_.insert(*turns_[domain].begin());
    }
  }

  bool has_dealt_every_drive() const { return drives_left_out_ == 0; }

  DriveSet deal() {
    std::vector<Turn> taken;
    while (taken.size() < layout_.rule.shards()) take_earliest(taken);

    DriveSet group;
    for (const Turn& turn : taken) {
      group.push_back(turn.drive);
      if (turn.groups_joined == 0) --drives_left_out_;
      put_back(turn);
    }
    return group;
  }

 private:
  Turn turn_of(uint32_t drive, uint32_t domain, uint32_t groups_joined) const {
    const DriveInfo& info = layout_.drives[drive];
    const uint64_t hash = mix_bits(mix_bits(std::to_underlying(info.id)) + groups_joined);
    const double moment = static_cast<double>(hash) * 0x1p-64;
    const double period = 1 / static_cast<double>(std::max<uint64_t>(info.capacity_bytes, 1));
    // All first turns come before any second one, so that no drive is too small to be dealt.
    const double due = groups_joined == 0 ? moment - 1 : (groups_joined + moment) * period;
    return {due, info.id, drive, domain, groups_joined};
  }

  void take_earliest(std::vector<Turn>& taken) {
    const Turn turn = open_domains_.extract(open_domains_.begin()).value();
    std::set<Turn>& domain = turns_[turn.domain];
    domain.erase(turn);
    taken.push_back(turn);
    const size_t held = std::ranges::count(taken, turn.domain, &Turn::domain);
    if (held < layout_.rule.max_shards_per_domain() && !domain.empty()) open_domains_.insert(*domain.begin());
  }

  void put_back(const Turn& used) {
    std::set<Turn>& domain = turns_[used.domain];
    if (!domain.empty()) open_domains_.erase(*domain.begin());
    domain.insert(turn_of(used.drive, used.domain, used.groups_joined + 1));
    open_domains_.insert(*domain.begin());
  }

  const Layout& layout_;
  std::vector<std::set<Turn>> turns_;  // by domain, so that a full domain is passed over in one step
  std::set<Turn> open_domains_;        // the earliest turn of each domain that can still add to the group being dealt
  size_t drives_left_out_;
};

}  // namespace

std::vector<DriveSet> form_copysets(const Layout& layout) {
  const size_t wanted = divide_up(kGroupsPerDrive * layout.drives.size(), layout.rule.shards());
  Dealer dealer(layout);
  std::vector<DriveSet> groups;
  while (groups.size() < wanted || !dealer.has_dealt_every_drive()) groups.push_back(dealer.deal());
  return groups;
}

}  // namespace cairn::placement
