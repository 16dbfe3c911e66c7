#include "placement/layout.h"

#include <gmock/gmock.h>

#include "tests/placement/racks.h"

namespace cairn::placement {
namespace {

using testing::HasSubstr;

std::string refusal_of(std::vector<DriveInfo> drives, Rule rule) {
  const auto layout = Layout::make(std::move(drives), rule);
  return failed_with(layout, Errc::invalid_argument) ? layout.error().message : "accepted";
}

TEST(LayoutTest, DomainsAreFoundByTheirNames) {
  EXPECT_EQ(name_of(Domain::power), "power");
  for (const Domain domain : {Domain::drive, Domain::host, Domain::rack, Domain::power, Domain::zone}) {
    EXPECT_EQ(domain_named(name_of(domain)), domain);
  }
  EXPECT_EQ(domain_named("shelf"), std::nullopt);
}

TEST(LayoutTest, SortsDrivesByTheDomainThatTheRuleNames) {
  const auto count = [](Domain survive) { return Layout::make(equal_racks(6, 4), {2, 2, survive})->domains.size(); };
  EXPECT_EQ(count(Domain::drive), 24);
  EXPECT_EQ(count(Domain::host), 12);
  EXPECT_EQ(count(Domain::rack), 6);
  EXPECT_EQ(count(Domain::power), 4);
  EXPECT_EQ(count(Domain::zone), 3);
}

TEST(LayoutTest, RefusesACodeWiderThanTheTier) {
  EXPECT_THAT(refusal_of(racks_of({5}), {4, 2, Domain::drive}), HasSubstr("needs 6 drives, but the tier has 5"));
  EXPECT_THAT(refusal_of({}, {1, 0, Domain::drive}), HasSubstr("the tier has 0"));
}

TEST(LayoutTest, RefusesDomainsThatAreTooFewOrTooSmall) {
  EXPECT_THAT(refusal_of(racks_of({9, 9}), {4, 2, Domain::rack}), HasSubstr("the 2 here can take only 4"));
  EXPECT_THAT(refusal_of(racks_of({9, 9, 1}), {4, 2, Domain::rack}), HasSubstr("the 3 here can take only 5"));
  EXPECT_EQ(refusal_of(racks_of({9, 9, 1, 1}), {4, 2, Domain::rack}), "accepted");
}

TEST(LayoutTest, RefusesADriveWhoseDomainIsUnknown) {
  auto drives = equal_racks(6, 1);
  drives[5].location.rack = "";
  EXPECT_THAT(refusal_of(drives, {4, 2, Domain::rack}), HasSubstr("drive 0000000000000005 names no rack"));
}

TEST(LayoutTest, RefusesTheSameDriveTwice) {
  auto drives = racks_of({6});
  drives[5].id = drives[0].id;
  EXPECT_THAT(refusal_of(drives, {4, 2, Domain::drive}), HasSubstr("listed twice"));
}

TEST(LayoutTest, RefusesACodeWithoutData) {
  EXPECT_THAT(refusal_of(racks_of({6}), {0, 2, Domain::drive}), HasSubstr("0+2 is not a code"));
}

TEST(LayoutTest, ACodeWithoutParityMayLieInOneDomain) {
  EXPECT_EQ(refusal_of(racks_of({4}), {4, 0, Domain::rack}), "accepted");
}

}  // namespace
}  // namespace cairn::placement
