#include "metadata/id_source.h"

#include <set>

#include "base/async/future.h"
#include "tests/metadata/mirror_rig.h"
#include "tests/support/doubtful_store.h"

namespace cairn::metadata {
namespace {

class IdSourceTest : public testing::Test, public MirrorRig {};

TEST_F(IdSourceTest, SourcesThatShareAStoreNeverGiveTheSameId) {
  IdSource first(*mirror);
  IdSource second(*mirror);
  std::vector<Task<Result<uint64_t>>> requests;
  requests.reserve(100);
  for (int i = 0; i < 100; ++i) requests.push_back((i % 2 == 0 ? first : second).next());

  std::set<uint64_t> ids;
  for (const Result<uint64_t>& id : run(when_all(std::move(requests)))) ids.insert(must(id));
  EXPECT_EQ(ids.size(), 100);
  EXPECT_FALSE(ids.contains(0));
}

TEST_F(IdSourceTest, IdsGoOnRisingAfterARestart) {
  const uint64_t before = must(run(IdSource(*mirror).next()));
  must(restart());
  EXPECT_GT(must(run(IdSource(*mirror).next())), before);
}

TEST_F(IdSourceTest, OnlyTheFirstOfManyIdsNeedsTheDisks) {
  IdSource ids(*mirror);
  const uint64_t first = must(run(ids.next()));
  machine.power.cut();
  EXPECT_EQ(must(run(ids.next())), first + 1);
}

TEST_F(IdSourceTest, AReservationWithAnUnknownOutcomeGivesNoId) {
  test::DoubtfulStore store(*mirror, machine.random);
  store.set_chance_of_unknown_outcome(1);
  IdSource ids(store);
  EXPECT_FALSE(run(ids.next()));
  EXPECT_FALSE(run(ids.next()));
}

}  // namespace
}  // namespace cairn::metadata
