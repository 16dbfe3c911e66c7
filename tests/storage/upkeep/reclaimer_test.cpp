#include "tests/storage/blob_fixture.h"
#include "tests/support/transfers.h"

namespace cairn::storage {
namespace {

class ReclaimerTest : public BlobFixture {
 protected:
  void expect_no_shards_after_settling() {
    run(server->settle());
    EXPECT_EQ(must(run(test::audit_emptiness(server->store(), machine))), Problems{});
  }
};

TEST_F(ReclaimerTest, DeletingALargeBlobFreesItsSegment) {
  drop(write(3_MiB));
  expect_no_shards_after_settling();
}

TEST_F(ReclaimerTest, ASharedBlobStaysUntilItsLastReferenceGoes) {
  const TestBlob blob = write(3_MiB);
  must(run(change_references(blob.id, +1)));
  drop(blob);
  run(server->settle());
  expect_readable(blob);

  drop(blob);
  EXPECT_TRUE(failed_with(run(change_references(blob.id, +1)), Errc::conflict));
  expect_no_shards_after_settling();
}

TEST_F(ReclaimerTest, AWriteThatWasAbandonedIsFreed) {
  must(run(write_uncommitted(random.bytes(3_MiB))));
  ASSERT_GT(written_bytes_on_drives(), 0);
  expect_no_shards_after_settling();
}

TEST_F(ReclaimerTest, AWriteThatIsNotYetCommittedIsLeftAloneHoweverLongItTakes) {
  for (const uint64_t size : {5_KiB, 3_MiB}) {
    const std::string_view bytes = random.bytes(size);
    const PendingBlob pending = must(run(write_uncommitted(bytes)));
    for (const TestBlob& garbage : write_together(4, 1_MiB)) drop(garbage);
    run(server->settle());
    must(run(commit(pending)));
    expect_readable({pending.id, bytes});
  }
}

TEST_F(ReclaimerTest, ACommitFromAWriterThatCrashedIsFencedOut) {
  for (const uint64_t size : {5_KiB, 3_MiB}) {
    metadata::Batch still_on_its_way;
    must(run(write_uncommitted(random.bytes(size)))).join(still_on_its_way);
    restart();
    run(server->run_jobs());
    EXPECT_TRUE(failed_with(run(server->store().commit(still_on_its_way)), Errc::conflict));
    expect_no_shards_after_settling();
  }
}

TEST_F(ReclaimerTest, AReaderThatHasBegunCanFinishABlobThatWasDeleted) {
  const TestBlob blob = write(8_MiB);
  {
    BlobReader reader = must(run(BlobReader::open(blobs(), {blob.whole()})));
    drop(blob);
    run(server->settle());
    std::string received;
    must(run(test::download(reader, {}, received)));
    EXPECT_TRUE(received == blob.bytes);
  }
  expect_no_shards_after_settling();
}

TEST_F(ReclaimerTest, AReaderThatComesTooLateFindsTheBlobAbsent) {
  const TestBlob blob = write(3_MiB);
  drop(blob);
  EXPECT_TRUE(failed_with(read(blob), Errc::absent));
}

TEST_F(ReclaimerTest, AShardOnAMissingDriveIsRemovedWhenTheDriveComesBack) {
  drop(write(3_MiB));
  disks[5].faults.offline = true;
  restart();
  run(server->settle());
  EXPECT_TRUE(disks[0].drive.files().empty());

  disks[5].faults = {};
  EXPECT_EQ(remains_after_restart(), Problems{});
}

TEST_F(ReclaimerTest, NothingWaitsForADriveThatWasReplaced) {
  drop(write(3_MiB));
  disks[5].replace();
  EXPECT_EQ(remains_after_restart(), Problems{});
}

}  // namespace
}  // namespace cairn::storage
