#include "placement/copysets.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

#include "tests/placement/racks.h"

namespace cairn::placement {
namespace {

using testing::AllOf;
using testing::Each;
using testing::Ge;
using testing::Le;

// As ids, which racks_of makes equal to the drives' first positions.
std::vector<std::vector<size_t>> groups_of(const std::vector<DriveInfo>& drives, Rule rule) {
  std::vector<std::vector<size_t>> groups;
  for (const DriveSet& group : form_copysets(Layout::make(drives, rule).value())) {
    auto& ids = groups.emplace_back();
    for (const uint32_t drive : group) ids.push_back(std::to_underlying(drives[drive].id));
  }
  return groups;
}

std::vector<int> memberships_of(const std::vector<DriveInfo>& drives, Rule rule) {
  std::vector<int> memberships(drives.size());
  for (const auto& group : groups_of(drives, rule)) {
    for (const size_t id : group) ++memberships[id];
  }
  return memberships;
}

TEST(CopysetsTest, TheOrderOfTheDrivesMakesNoDifference) {
  auto drives = equal_racks(5, 7);
  const auto before = groups_of(drives, {4, 2, Domain::rack});
  std::ranges::shuffle(drives, std::mt19937_64(1));
  EXPECT_EQ(groups_of(drives, {4, 2, Domain::rack}), before);
}

TEST(CopysetsTest, EqualDrivesAreInAboutEightGroupsEach) {
  EXPECT_THAT(memberships_of(equal_racks(10, 24), {8, 3, Domain::rack}), Each(AllOf(Ge(7), Le(9))));
}

TEST(CopysetsTest, ADriveTwiceAsLargeIsInTwiceAsManyGroups) {
  auto drives = equal_racks(10, 24);
  for (size_t i = 0; i < drives.size(); i += 2) drives[i].capacity_bytes *= 2;
  const auto memberships = memberships_of(drives, {4, 2, Domain::rack});

  std::array<double, 2> large_and_small{};
  for (size_t i = 0; i < drives.size(); ++i) large_and_small[i % 2] += memberships[i];
  EXPECT_NEAR(large_and_small[0] / large_and_small[1], 2, 0.1);
}

TEST(CopysetsTest, ManyDrivesShareEachRepair) {
  const auto drives = equal_racks(10, 24);
  std::vector<std::set<size_t>> partners(drives.size());
  for (const auto& group : groups_of(drives, {4, 2, Domain::rack})) {
    for (const size_t id : group) partners[id].insert(group.begin(), group.end());
  }
  EXPECT_THAT(partners, Each(testing::SizeIs(Ge(28))));
}

TEST(CopysetsTest, NoDriveIsLeftOutForBeingTinyOrInACrowdedRack) {
  auto drives = racks_of({500, 1, 1, 1, 1, 1, 1, 1, 1});
  drives[0].capacity_bytes = 0;
  EXPECT_THAT(memberships_of(drives, {8, 1, Domain::rack}), Each(Ge(1)));
}

}  // namespace
}  // namespace cairn::placement
