// The contract of Store, on every engine.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/async/event_loop.h"
#include "base/async/future.h"
#include "tests/metadata/batches.h"
#include "tests/metadata/rocks_sites.h"
#include "tests/support/machine.h"
#include "tests/support/must.h"

namespace cairn::metadata {
namespace {

using test::must;

struct SimulatedEngines {
  Task<Result<std::unique_ptr<Mirror>>> open() { return machine.open_mirror({.shape = {6, 2}}); }

  test::Machine machine{6, /*seed=*/1};
  test::SeededExecutor& executor = machine.executor;
};

struct RocksDbEngines {
  Task<Result<std::unique_ptr<Mirror>>> open() { return sites.open_mirror(); }

  RocksSites sites;
  EventLoop executor;
};

template <class Engines>
class StoreTest : public testing::Test {
 protected:
  StoreTest() { reopen(); }

  template <class T>
  T run(Task<T> task) {
    return engines_.executor.run(std::move(task));
  }

  void reopen() {
    store_.reset();
    store_ = must(run(engines_.open()));
  }

  Store& store() { return *store_; }
  Result<Revision> commit(Batch batch) { return run(store_->commit(std::move(batch))); }
  Row get(std::string_view key) { return must(run(store_->get(key))); }
  Page scan(Range range, size_t limit) { return must(run(store_->scan(std::move(range), limit))); }
  Values values() { return must(run(all_values(*store_))); }

  // They wait for the flush of another commit, and so are merged into one write.
  std::vector<Result<Revision>> commit_together(const std::vector<Batch>& batches) {
    std::vector<Task<Result<Revision>>> commits;
    commits.push_back(store_->commit(putting({{"Flushing", ""}})));
    for (const Batch& batch : batches) commits.push_back(store_->commit(batch));
    std::vector<Result<Revision>> outcomes = run(when_all(std::move(commits)));
    outcomes.erase(outcomes.begin());
    return outcomes;
  }

 private:
  Engines engines_;
  std::unique_ptr<Store> store_;
};

using AllEngines = testing::Types<SimulatedEngines, RocksDbEngines>;
TYPED_TEST_SUITE(StoreTest, AllEngines);

Batch alone_under(std::string_view prefix, Batch batch) {
  batch.require_no_others(Range::with_prefix(prefix));
  return batch;
}

TYPED_TEST(StoreTest, ACommitShowsItsWritesAtTheRevisionThatItReturns) {
  must(this->commit(putting({{"gone", "soon"}})));
  Batch batch = putting({{"key", "first"}, {"empty", ""}});
  batch.put("key", "last");
  batch.erase("gone");
  const Revision revision = must(this->commit(batch));

  EXPECT_EQ(this->values(), (Values{{"empty", ""}, {"key", "last"}}));
  EXPECT_EQ(this->get("key").revision, revision);
  EXPECT_EQ(this->get("empty").revision, revision);
  EXPECT_FALSE(this->get("gone").exists());
}

TYPED_TEST(StoreTest, AKeyCanBeRequiredToBeAbsent) {
  EXPECT_TRUE(this->commit(requiring("key", kAbsent, putting({{"key", "first"}}))));
  EXPECT_TRUE(failed_with(this->commit(requiring("key", kAbsent, putting({{"key", "second"}}))), Errc::conflict));
  EXPECT_EQ(this->get("key").value, "first");
}

TYPED_TEST(StoreTest, AKeyThatIsNotWrittenCanRefuseTheWholeBatch) {
  const Revision stale = must(this->commit(putting({{"guard", "same"}})));
  const Revision fresh = must(this->commit(putting({{"guard", "same"}})));

  EXPECT_TRUE(failed_with(this->commit(requiring("guard", stale, putting({{"a", ""}, {"b", ""}}))), Errc::conflict));
  EXPECT_TRUE(this->commit(requiring("guard", fresh, putting({{"c", ""}}))));
  EXPECT_EQ(this->values(), (Values{{"c", ""}, {"guard", "same"}}));
  EXPECT_EQ(this->get("guard").revision, fresh);
}

TYPED_TEST(StoreTest, AnExclusiveRangeMayHoldOnlyTheBatchsOwnKeys) {
  must(this->commit(putting({{"part/1", ""}, {"part/2", ""}, {"parts", ""}})));
  Batch batch = alone_under("part/", erasing("part/1"));
  EXPECT_TRUE(failed_with(this->commit(batch), Errc::conflict));

  batch.erase("part/2");
  batch.put("part/3", "");
  EXPECT_TRUE(this->commit(batch));
}

TYPED_TEST(StoreTest, AnExclusiveRangeSeesTheCommitsMergedAheadOfIt) {
  must(this->commit(putting({{"old/1", ""}, {"old/2", ""}})));
  const auto outcomes = this->commit_together({putting({{"new/1", ""}}), alone_under("new/", putting({{"a", ""}})),
                                               erasing("old/1"), alone_under("old/", putting({{"b", ""}})),
                                               erasing("old/2"), alone_under("old/", putting({{"c", ""}}))});

  EXPECT_TRUE(failed_with(outcomes[1], Errc::conflict));
  EXPECT_TRUE(failed_with(outcomes[3], Errc::conflict));
  EXPECT_EQ(this->values(), (Values{{"c", ""}, {"new/1", ""}}));
}

TYPED_TEST(StoreTest, MergedCommitsEachHaveTheirOwnOutcome) {
  const auto outcomes = this->commit_together({requiring("lock", kAbsent, putting({{"lock", "first"}})),
                                               requiring("lock", kAbsent, putting({{"lock", "second"}, {"lost", ""}})),
                                               requiring("lost", kAbsent, putting({{"other", ""}}))});

  EXPECT_EQ(this->get("lock").revision, must(outcomes[0]));
  EXPECT_TRUE(failed_with(outcomes[1], Errc::conflict));
  EXPECT_EQ(this->get("other").revision, must(outcomes[2]));
  EXPECT_EQ(this->values(), (Values{{"lock", "first"}, {"other", ""}}));
}

TYPED_TEST(StoreTest, RevisionsNeverRepeatAcrossMergesDeletionsAndRestarts) {
  std::set<Revision> revisions;
  for (int start = 0; start < 3; ++start) {
    const Batch put = putting({{"key", "same"}});
    for (const auto& outcome : this->commit_together({put, erasing("key"), put, erasing("key")})) {
      EXPECT_TRUE(revisions.insert(must(outcome)).second);
    }
    this->reopen();
  }
}

TYPED_TEST(StoreTest, RowsKeepTheirRevisionsAcrossARestart) {
  const Revision revision = must(this->commit(putting({{"key", "value"}})));
  this->reopen();
  EXPECT_EQ(this->get("key").value, "value");
  EXPECT_EQ(this->get("key").revision, revision);
}

TYPED_TEST(StoreTest, ScansGoInUnsignedByteOrderAndStopAtTheLimitOrTheEnd) {
  must(this->commit(putting({{"k\xff", ""}, {"kz", ""}, {key_after("k"), ""}, {"k", ""}, {"l", ""}})));

  const Page first = this->scan({"k", "l"}, 3);
  ASSERT_EQ(first.size(), 3);
  EXPECT_EQ(first[0].key, "k");
  EXPECT_EQ(first[1].key, key_after("k"));
  EXPECT_TRUE(first.more);

  const Page rest = this->scan({key_after(first.back().key), "l"}, 3);
  ASSERT_EQ(rest.size(), 1);
  EXPECT_EQ(rest[0].key, "k\xff");
  EXPECT_FALSE(rest.more);
  EXPECT_TRUE(this->scan({"l", "k"}, 3).empty());
}

// Each commit moves the one token from one end of the keys to the other.
Task<> move_token(Store& store, int moves) {
  for (int i = 0; i < moves; ++i) {
    Batch batch = erasing(i % 2 == 0 ? "a" : "z");
    batch.put(i % 2 == 0 ? "z" : "a", "token");
    EXPECT_TRUE(co_await store.commit(std::move(batch)));
  }
}

Task<Result<std::set<size_t>>> count_tokens_during_moves(Store& store) {
  const Future moving(move_token(store, 50));
  std::set<size_t> counts;
  const std::array<Range, 2> ends{{{"a", "b"}, {"z", "{"}}};
  while (!moving.await_ready()) {
    const auto pages = co_await store.scan_together(ends, 1000);
    counts.insert(pages ? (*pages)[0].size() + (*pages)[1].size() : 0);
  }
  co_return counts;
}

TYPED_TEST(StoreTest, RangesScannedTogetherComeFromOneSnapshot) {
  must(this->commit(putting({{"a", "token"}})));
  EXPECT_EQ(must(this->run(count_tokens_during_moves(this->store()))), std::set<size_t>{1});
}

}  // namespace
}  // namespace cairn::metadata
