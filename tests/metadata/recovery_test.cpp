#include "tests/metadata/mirror_rig.h"

namespace cairn::metadata {
namespace {

class RecoveryTest : public testing::Test, public MirrorRig {};

TEST_F(RecoveryTest, TheLongestCopyWinsOverTwoThatWereCutShort) {
  put_batches(10);
  disks[0].site.drop_last_writes(5);
  disks[1].site.drop_last_writes(5);
  must(restart());
  EXPECT_EQ(mirror->sound_copies(), 1);
  EXPECT_TRUE(holds_what_was_acknowledged());
}

TEST_F(RecoveryTest, ACopyThatMissedOneBatchIsGivenIt) {
  put_batches(3);
  Batch last = erasing("key0");
  last.put("key1", "changed");
  must(run(mirror->commit(last)));
  disks[0].site.drop_last_writes(1);
  must(restart());
  EXPECT_EQ(mirror->sound_copies(), 3);

  take_offline({1, 2});
  must(restart());
  EXPECT_EQ(must(run(all_values(*mirror))), (Values{{"key1", "changed"}, {"key2", "value"}}));
}

TEST_F(RecoveryTest, AShortenedCopyIsReplacedByOneThatCanStandAlone) {
  put_batches(10);
  disks[0].site.drop_last_writes(2);
  must(restart());
  mend();
  EXPECT_EQ(mirror->sound_copies(), 3);

  take_offline({1, 2});
  must(restart());
  EXPECT_TRUE(holds_what_was_acknowledged());
}

TEST_F(RecoveryTest, ARefilledCopyThatLostTheEndOfItsRefillIsNotTrusted) {
  put_many_rows();
  disks[0].replace();
  must(restart());
  mend();
  ASSERT_EQ(disks[0].site.copies(), 1);

  disks[0].site.drop_last_writes(1);
  must(restart());
  EXPECT_EQ(mirror->sound_copies(), 2);
  EXPECT_TRUE(holds_what_was_acknowledged());
}

TEST_F(RecoveryTest, NoCopyIsServedThatIsShorterThanTheLabelsKnowItWas) {
  put_batches(10);
  must(restart());
  for (test::Disk& disk : disks) disk.site.drop_last_writes(1);
  EXPECT_TRUE(failed_with(restart(), Errc::unavailable));
}

TEST_F(RecoveryTest, ADiskThatComesBackDoesNotBringBackItsPast) {
  put_batches(3);
  take_offline({0, 1});
  must(restart());
  put_batches(3);

  for (test::Disk& disk : disks) disk.faults = {};
  take_offline({2, 3});
  must(restart());
  EXPECT_TRUE(holds_what_was_acknowledged());
}

TEST_F(RecoveryTest, WithTooFewLabelsTheStoreIsReadOnly) {
  put_batches(3);
  take_offline({0, 1, 5});
  must(restart());
  EXPECT_TRUE(holds_what_was_acknowledged());
  EXPECT_TRUE(failed_with(run(put({{"refused", ""}})), Errc::unavailable));
}

TEST(RecoveryTrialsTest, AnyTwoDisksCanBeLost) {
  for (size_t first = 0; first < 6; ++first) {
    for (size_t second = 0; second < first; ++second) {
      MirrorRig rig;
      rig.put_batches(3);
      rig.disks[first].replace();
      rig.disks[second].replace();
      must(rig.restart());
      rig.put_batches(1);
      EXPECT_TRUE(rig.holds_what_was_acknowledged()) << "disks " << first << " and " << second;
      EXPECT_EQ(rig.mirror->sound_copies(), 3);
    }
  }
}

TEST(RecoveryTrialsTest, APowerCutAtAnyMomentOfAStartOrARefillLosesNothing) {
  bool finished = false;
  for (uint64_t steps = 0; !finished; ++steps) {
    MirrorRig rig;
    rig.put_batches(3);
    rig.disks[0].replace();
    if (rig.restart(steps)) rig.mend();
    finished = rig.machine.power.is_on();

    // The labels may now disagree, and the next start misses one of them.
    rig.take_offline({1});
    must(rig.restart());
    rig.put_batches(1);
    rig.disks[1].faults = {};
    must(rig.restart());
    EXPECT_TRUE(rig.holds_what_was_acknowledged()) << "cut after " << steps << " steps";
  }
}

TEST(RecoveryTrialsTest, ACommitThatThePowerCutsIsKeptWholeOrNotAtAllAndStaysSo) {
  for (uint64_t steps = 0; steps <= 6; ++steps) {
    MirrorRig rig;
    rig.machine.power.cut_after(steps);
    const bool was_acknowledged = rig.run(rig.put({{"left", ""}, {"right", ""}})).has_value();
    must(rig.restart());
    const Values found = must(rig.run(all_values(*rig.mirror)));
    EXPECT_TRUE(found.size() == 2 || (found.empty() && !was_acknowledged)) << "cut after " << steps << " steps";

    rig.take_offline({steps % 3, (steps + 1) % 3});
    must(rig.restart());
    EXPECT_EQ(must(rig.run(all_values(*rig.mirror))), found) << "cut after " << steps << " steps";
  }
}

}  // namespace
}  // namespace cairn::metadata
