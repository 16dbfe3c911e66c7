#include "placement/groups.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "tests/placement/racks.h"

namespace cairn::placement {
namespace {

// A tier that starts empty and loses free space with every segment.
class SimulatedTier {
 public:
  SimulatedTier(std::vector<DriveInfo> drives, Rule rule)
      : drives_(std::move(drives)), rule_(rule), groups_(Groups::make(drives_, rule).value()) {
    for (const DriveInfo& drive : drives_) loads_.push_back({true, drive.capacity_bytes, 0});
  }

  DriveLoad& load(size_t drive) { return loads_[drive]; }

  void lose(Domain domain, std::string_view name) {
    for (size_t i = 0; i < drives_.size(); ++i) loads_[i].usable &= domain_of(drives_[i], domain) != name;
  }

  Result<Placement> write() {
    Placement placement = CAIRN_TRY_SYNC(groups_.place(loads_, random_));
    expect_is_safe(placement);
    for (const DriveId id : placement.drives) {
      DriveLoad& drive = load(std::to_underlying(id));
      drive.free_bytes -= std::min(drive.free_bytes, 1_GiB);
    }
    return placement;
  }

  // The most and the least full of the usable drives must then lie within `spread` of each other.
  void expect_even_fill_after(int segments, double spread) {
    for (int i = 0; i < segments; ++i) ASSERT_TRUE(write());
    std::set<double> fills;
    for (size_t i = 0; i < drives_.size(); ++i) {
      if (loads_[i].usable) fills.insert(fill_of(i));
    }
    EXPECT_LE(*fills.rbegin() - *fills.begin(), spread) << "from " << *fills.begin() << " to " << *fills.rbegin();
  }

  double fill_of(size_t drive) const {
    return 1 - static_cast<double>(loads_[drive].free_bytes) / static_cast<double>(drives_[drive].capacity_bytes);
  }

  // The most shards that the usable drives could take under the rule.
  int room() const {
    std::map<std::string, int> usable;
    for (size_t i = 0; i < drives_.size(); ++i) usable[domain_of(drives_[i], rule_.survive)] += loads_[i].usable;
    int shards = 0;
    for (const auto& [name, count] : usable) shards += std::min(count, rule_.parity_shards);
    return shards;
  }

 private:
  void expect_is_safe(const Placement& placement) const {
    EXPECT_EQ(placement.parity_shards, rule_.parity_shards);
    EXPECT_EQ(placement.drives.size(), placement.data_shards + placement.parity_shards);
    EXPECT_EQ(std::set(placement.drives.begin(), placement.drives.end()).size(), placement.drives.size());
    std::map<std::string, int> shards_in;
    for (const DriveId id : placement.drives) {
      EXPECT_TRUE(loads_[std::to_underlying(id)].usable);
      const int held = ++shards_in[domain_of(drives_[std::to_underlying(id)], rule_.survive)];
      EXPECT_TRUE(rule_.parity_shards == 0 || held <= rule_.parity_shards);
    }
  }

  std::vector<DriveInfo> drives_;
  Rule rule_;
  Groups groups_;
  std::vector<DriveLoad> loads_;
  std::mt19937_64 random_{1};
};

TEST(GroupsTest, TheDomainRuleHoldsAndTheCodeIsAsWideAsItCanBeWhateverIsDown) {
  int layouts_tried = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
    std::vector<size_t> sizes(up_to(8));
    std::ranges::generate(sizes, [&] { return up_to(12); });
    auto drives = racks_of(sizes);
    for (DriveInfo& drive : drives) drive.capacity_bytes *= up_to(4);
    const Rule rule{up_to(8), up_to(3), static_cast<Domain>(seed % 5)};
    if (!Groups::make(drives, rule)) continue;
    ++layouts_tried;

    SimulatedTier tier(drives, rule);
    for (size_t step = 0; step < 2 * drives.size(); ++step) {
      const auto placement = tier.write();
      const int widest = std::clamp(tier.room() - rule.parity_shards, 0, rule.data_shards);
      ASSERT_EQ(placement ? placement->data_shards : 0, widest);
      tier.load(random() % drives.size()).usable = false;
    }
  }
  EXPECT_GT(layouts_tried, 100);
}

TEST(GroupsTest, AHealthyTierUsesFewSetsOfDrives) {
  SimulatedTier tier(equal_racks(6, 10), {4, 2, Domain::rack});
  std::set<std::set<DriveId>> used;
  for (int i = 0; i < 3000; ++i) {
    const auto drives = tier.write()->drives;
    used.emplace(drives.begin(), drives.end());
  }
  EXPECT_LE(used.size(), 60 * 8 / 6);
}

TEST(GroupsTest, OneMachinesDrivesFillEvenly) {
  for (const int drives : {7, 8, 9, 12, 24}) {
    SimulatedTier(racks_of({static_cast<size_t>(drives)}), {4, 2, Domain::drive})
        .expect_even_fill_after(150 * drives, 0.05);
  }
}

TEST(GroupsTest, DrivesOfMixedSizesFillEvenly) {
  auto drives = equal_racks(8, 12);
  for (size_t i = 0; i < drives.size(); i += 2) drives[i].capacity_bytes *= 2;
  SimulatedTier(drives, {4, 2, Domain::rack}).expect_even_fill_after(21'000, 0.1);
}

TEST(GroupsTest, AnEmptyReplacementCatchesUp) {
  SimulatedTier tier(racks_of({24}), {4, 2, Domain::drive});
  for (size_t drive = 1; drive < 24; ++drive) tier.load(drive).free_bytes /= 2;
  for (int i = 0; i < 1000; ++i) ASSERT_TRUE(tier.write());
  EXPECT_GT(tier.fill_of(0), 1.3 * 0.25);  // an even share would have filled a quarter of it
}

TEST(GroupsTest, ABusyDriveGetsFewerSegments) {
  SimulatedTier tier(racks_of({24}), {4, 2, Domain::drive});
  tier.load(0).queue_depth = 128;
  for (int i = 0; i < 1000; ++i) ASSERT_TRUE(tier.write());
  EXPECT_LT(tier.fill_of(0), 0.25 / 4);
}

TEST(GroupsTest, ParityIsSpreadOverAllDrives) {
  SimulatedTier tier(racks_of({6}), {4, 2, Domain::drive});
  std::vector<double> parity_shards(6);
  for (int i = 0; i < 900; ++i) {
    const auto drives = tier.write()->drives;
    for (const DriveId id : std::span(drives).last(2)) ++parity_shards[std::to_underlying(id)];
  }
  EXPECT_THAT(parity_shards, testing::Each(testing::DoubleNear(300, 50)));
}

TEST(GroupsTest, EachLostDriveCostsADataShardUntilTheTierIsReadOnly) {
  SimulatedTier tier(racks_of({6}), {4, 2, Domain::drive});
  for (int lost = 0; lost < 4; ++lost) {
    EXPECT_EQ(tier.write()->data_shards, 4 - lost);
    tier.load(lost).usable = false;
  }
  const auto placement = tier.write();
  ASSERT_TRUE(failed_with(placement, Errc::unavailable));
  EXPECT_THAT(placement.error().message, testing::HasSubstr("read-only: 2 of its 6 drives are usable"));
}

TEST(GroupsTest, WithARackDownTheOthersTakeANarrowerCodeAndStillFillEvenly) {
  SimulatedTier tier(equal_racks(3, 10), {4, 2, Domain::rack});
  tier.lose(Domain::rack, "1");
  EXPECT_EQ(tier.write()->data_shards, 2);
  tier.expect_even_fill_after(4500, 0.05);
}

TEST(GroupsTest, WithoutParityOneDriveIsEnough) {
  SimulatedTier tier(racks_of({3}), {3, 0, Domain::rack});
  EXPECT_EQ(tier.write()->data_shards, 3);
  tier.lose(Domain::host, "0-0");
  EXPECT_THAT(tier.write()->drives, testing::ElementsAre(DriveId{2}));
  tier.lose(Domain::rack, "0");
  EXPECT_TRUE(failed_with(tier.write(), Errc::unavailable));
}

TEST(GroupsTest, ServesTwentyFourThousandDrivesThroughTheLossOfAZone) {
  SimulatedTier tier(equal_racks(60, 400), {8, 4, Domain::zone});
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(tier.write()->data_shards, 8);
  tier.lose(Domain::zone, "0");
  for (int i = 0; i < 20; ++i) ASSERT_EQ(tier.write()->data_shards, 4);
}

}  // namespace
}  // namespace cairn::placement
