// The checker must be able to say no.
#include "tests/simulation/linearizability.h"

#include <gtest/gtest.h>

#include "tests/support/seeded_executor.h"

namespace cairn::simulation {
namespace {

using enum Operation::Kind;
using enum Operation::Outcome;

constexpr Key kPlain{false, "key"};
constexpr Key kVersioned{true, "key"};

class LinearizabilityTest : public testing::Test {
 protected:
  OperationId happens(Operation operation, Operation::Outcome outcome = done) {
    Operation& begun = history.begin(std::move(operation));
    history.end(begun, outcome);
    return begun.id;
  }

  void reads(std::vector<OperationId> seen) { happens({.kind = read, .key = kPlain, .seen = std::move(seen)}); }
  bool is_linearizable() { return check_linearizability(history.operations()).empty(); }

  test::SeededExecutor clock{1};
  History history{clock};
};

TEST_F(LinearizabilityTest, AnAcknowledgedPutMayNotVanish) {
  reads({happens({put, kPlain})});
  EXPECT_TRUE(is_linearizable());
  reads({});
  EXPECT_FALSE(is_linearizable());
}

TEST_F(LinearizabilityTest, APutUnderWayMayShowAtAnyMomentButOnlyOnce) {
  const OperationId old = happens({put, kPlain});
  Operation& slow = history.begin({put, kPlain});
  reads({old});
  reads({slow.id});
  EXPECT_TRUE(is_linearizable());
  reads({old});
  history.end(slow, done);
  EXPECT_FALSE(is_linearizable());
}

TEST_F(LinearizabilityTest, APutWithAnUnknownOutcomeMayShowLateOrNever) {
  const OperationId doubtful = happens({put, kPlain}, unknown);
  reads({happens({put, kPlain})});
  EXPECT_TRUE(is_linearizable());
  reads({doubtful});
  EXPECT_TRUE(is_linearizable());
}

TEST_F(LinearizabilityTest, APutThatFailedMayNotShow) {
  reads({happens({put, kPlain}, failed)});
  EXPECT_FALSE(is_linearizable());
}

TEST_F(LinearizabilityTest, OfTwoRacingPutsIfAbsentExactlyOneWins) {
  Operation& first = history.begin({.kind = put, .key = kPlain, .if_absent = true});
  Operation& second = history.begin({.kind = put, .key = kPlain, .if_absent = true});
  for (const auto first_outcome : {done, refused}) {
    for (const auto second_outcome : {done, refused}) {
      history.end(first, first_outcome);
      history.end(second, second_outcome);
      EXPECT_EQ(is_linearizable(), first_outcome != second_outcome);
    }
  }
}

TEST_F(LinearizabilityTest, RemovingADeleteMarkerMustBringTheVersionBack) {
  const OperationId version = happens({put, kVersioned});
  const OperationId marker = happens({remove, kVersioned});
  happens({.kind = list_versions, .key = kVersioned, .seen = {kSomeDeleteMarker, version}});
  happens({.kind = remove_version, .key = kVersioned, .version = marker});
  EXPECT_TRUE(is_linearizable());
  happens({read, kVersioned});
  EXPECT_FALSE(is_linearizable());
}

}  // namespace
}  // namespace cairn::simulation
