// Copies that fail while the mirror is serving.
#include "base/async/future.h"
#include "tests/metadata/mirror_rig.h"

namespace cairn::metadata {
namespace {

class MirrorTest : public testing::Test, public MirrorRig {
 protected:
  // Rows on both sides of wherever a refill has got to.
  Task<Result<void>> change_rows(int count) {
    for (int i = 0; i < count; ++i) {
      const std::string erased = fmt::format("row{:05}", machine.random.below(10'000));
      CAIRN_TRY(co_await mirror->commit(erasing(erased)));
      acknowledged.erase(erased);
      CAIRN_TRY(co_await put({{fmt::format("row{:05}", machine.random.below(10'000)), "new"}}));
    }
    co_return {};
  }

  Task<Result<Row>> read_while_putting(std::string key) {
    Future putting(put({{key, "new"}}));
    co_await sleep_for(std::chrono::milliseconds(20));
    Result<Row> row = co_await mirror->get(key);
    EXPECT_FALSE(putting.await_ready());
    co_return row;
  }
};

TEST_F(MirrorTest, ACommitIsInvisibleUntilTheSlowestCopyHasIt) {
  disks[2].faults.extra_latency = std::chrono::hours(1);
  EXPECT_FALSE(must(run(read_while_putting("key"))).exists());
  EXPECT_EQ(must(run(mirror->get("key"))).value, "new");
}

TEST_F(MirrorTest, ACopyThatFailsAWriteIsReplacedOnAnotherDisk) {
  put_batches(3);
  disks[1].faults.metadata_write_errors = 1;
  put_batches(3);
  EXPECT_EQ(mirror->sound_copies(), 3);
  EXPECT_EQ(disks[1].site.copies(), 0);

  take_offline({0, 2});
  must(restart());
  EXPECT_TRUE(holds_what_was_acknowledged());
}

TEST_F(MirrorTest, ReadsMoveOnFromACopyThatFails) {
  put_batches(3);
  disks[0].faults.metadata_read_errors = 1;
  disks[1].faults.metadata_read_errors = 1;
  EXPECT_TRUE(holds_what_was_acknowledged());
  EXPECT_EQ(mirror->sound_copies(), 1);
  mend();
  EXPECT_EQ(mirror->sound_copies(), 3);
}

TEST_F(MirrorTest, AnErrorFromEveryCopyIsNotTakenForAbsence) {
  put_batches(1);
  for (test::Disk& disk : disks) disk.faults.metadata_read_errors = 1;
  EXPECT_TRUE(failed_with(run(mirror->get("key0")), Errc::io));
}

TEST_F(MirrorTest, ACopyRefilledUnderWritesHoldsThemAll) {
  put_many_rows();
  disks[0].replace();
  must(restart());
  must(run(change_rows(20)));
  ASSERT_EQ(mirror->sound_copies(), 3);

  take_offline({1, 2});
  must(restart());
  EXPECT_TRUE(holds_what_was_acknowledged());
}

TEST_F(MirrorTest, ACommitThatEveryCopyFailsHasAnUnknownOutcomeAndIsTheLast) {
  for (test::Disk& disk : disks) disk.faults.metadata_write_errors = 1;
  EXPECT_TRUE(failed_with(run(put({{"doubtful", ""}})), Errc::outcome_unknown));
  EXPECT_FALSE(must(run(mirror->get("doubtful"))).exists());

  for (test::Disk& disk : disks) disk.faults = {};
  EXPECT_TRUE(failed_with(run(put({{"refused", ""}})), Errc::unavailable));
}

TEST_F(MirrorTest, NothingIsAcknowledgedUnlessEnoughLabelsSayThatACopyWasDropped) {
  disks[0].faults.metadata_write_errors = 1;
  for (const size_t index : {3, 4, 5}) disks[index].faults.label_write_errors = 1;
  EXPECT_TRUE(failed_with(run(put({{"doubtful", ""}})), Errc::outcome_unknown));
  EXPECT_TRUE(mirror->read_only_cause());
}

}  // namespace
}  // namespace cairn::metadata
