#include "storage/blobs/blob_source.h"
#include "tests/storage/blob_fixture.h"

namespace cairn::storage {
namespace {

class CompactorTest : public BlobFixture {
 protected:
  // The blobs that are left in a segment that is now mostly garbage.
  std::vector<TestBlob> survivors_of_deletes() {
    std::vector<TestBlob> survivors = write_together(3, 50'001);
    for (const TestBlob& garbage : write_together(2, 700_KiB)) drop(garbage);
    return survivors;
  }

  uint64_t moved_bytes() { return server->counter("cairn_compacted_bytes_total"); }

  // Compaction has read the blob, and not yet swapped its record.
  Task<Result<void>> change_references_during_move(TestBlob blob, int change) {
    const uint64_t before = bytes_read_from_drives();
    Future settling(server->settle());
    while (bytes_read_from_drives() == before) co_await sleep_for(std::chrono::microseconds(10));
    co_return co_await change_references(blob.id, change);
  }
};

TEST_F(CompactorTest, SurvivorsAreMovedAndTheGarbageIsFreed) {
  const std::vector<TestBlob> survivors = survivors_of_deletes();
  EXPECT_EQ(leaks_after_settling(), Problems{});
  EXPECT_LT(written_bytes_on_drives(), 300_KiB);
  for (const TestBlob& blob : survivors) expect_readable(blob);
}

TEST_F(CompactorTest, ASegmentWithLittleGarbageIsLeftAlone) {
  drop(write_together(20, 1_MiB).front());
  restart();
  EXPECT_EQ(leaks_after_settling(), Problems{});
  EXPECT_EQ(moved_bytes(), 0);
}

TEST_F(CompactorTest, AReaderThatFindsItsSegmentGoneLooksTheBlobUpAgain) {
  const TestBlob blob = survivors_of_deletes().front();
  BlobSource source(blobs(), blob.id, blob.bytes.size());
  const SegmentId segment = must(run(source.locate())).front();
  run(server->settle());
  ASSERT_TRUE(failed_with(run(server->segments().find(segment)), Errc::absent));

  EXPECT_TRUE(text_of(must(run(source.read(0, blob.bytes.size(), Urgency::needed))).front().bytes) == blob.bytes);
}

TEST_F(CompactorTest, AReferenceTakenDuringAMoveIsKept) {
  const TestBlob blob = survivors_of_deletes().front();
  must(run(change_references_during_move(blob, +1)));
  EXPECT_EQ(record_of(blob).references(), 2);
  EXPECT_LT(written_bytes_on_drives(), 500_KiB);
  expect_readable(blob);
}

TEST_F(CompactorTest, ABlobDeletedDuringAMoveStaysDeleted) {
  const TestBlob blob = survivors_of_deletes().front();
  must(run(change_references_during_move(blob, -1)));
  EXPECT_TRUE(failed_with(read(blob), Errc::absent));
  EXPECT_EQ(leaks_after_settling(), Problems{});
}

TEST_F(CompactorTest, MovedBlobsHaveTheirFullParityAgain) {
  const std::vector<TestBlob> survivors = survivors_of_deletes();
  rot_all_of(disks[0]);
  rot_all_of(disks[1]);
  run(server->settle());
  rot_all_of(disks[2]);
  rot_all_of(disks[3]);
  for (const TestBlob& blob : survivors) expect_readable(blob);
}

TEST_F(CompactorTest, ASegmentThatCannotBeReadIsKept) {
  const std::vector<TestBlob> survivors = survivors_of_deletes();
  for (test::Disk& disk : disks) disk.faults.read_errors = 1;
  run(server->settle());
  for (test::Disk& disk : disks) disk.faults = {};
  for (const TestBlob& blob : survivors) expect_readable(blob);
}

TEST_F(CompactorTest, CompactionMayUseTheSpaceThatIsKeptInReserve) {
  survivors_of_deletes();
  for (test::Disk& disk : disks) disk.faults.space = test::Faults::Space::only_reserve;
  run(server->settle());
  EXPECT_LT(written_bytes_on_drives(), 300_KiB);
}

TEST_F(CompactorTest, APowerCutAtAnyMomentLosesNothingAndLeaksNothing) {
  bool finished = false;
  for (uint64_t steps = 0; !finished; steps += 3) {
    SCOPED_TRACE(fmt::format("cut after {} steps", steps));
    const std::vector<TestBlob> survivors = survivors_of_deletes();
    const uint64_t freed_before = server->counter("cairn_freed_segments_total");
    machine.power.cut_after(steps);
    run(server->settle());
    finished = server->counter("cairn_freed_segments_total") > freed_before;

    restart();
    ASSERT_EQ(leaks_after_settling(), Problems{});
    for (const TestBlob& blob : survivors) ASSERT_TRUE(read(blob));
    for (const TestBlob& blob : survivors) drop(blob);
    ASSERT_EQ(remains_after_restart(), Problems{});
  }
}

}  // namespace
}  // namespace cairn::storage
