// Blobs on drives that fail, rot, fill up and lose power.
#include <algorithm>

#include "tests/storage/blob_fixture.h"

namespace cairn::storage {
namespace {

class DamageTest : public BlobFixture {
 protected:
  // Shard `index` of the only segment.
  test::ShardFile& shard(int index) { return *disk_with_shard(index).drive.files().begin()->second; }

  test::Disk& disk_with_shard(int index) {
    return *std::ranges::find(disks, index,
                              [](const test::Disk& disk) { return disk.drive.files().begin()->first.index; });
  }

  void heal_disks() {
    for (test::Disk& disk : disks) disk.faults = {};
  }
};

TEST_F(DamageTest, BlobsReadBackWithAnyTwoDrivesFailing) {
  const std::array written{write(5001), write(700_KiB + 1), write(2_MiB + 1)};
  for (size_t first = 0; first < disks.size(); ++first) {
    for (size_t second = 0; second < first; ++second) {
      disks[first].faults.read_errors = disks[second].faults.read_errors = 1;
      for (const TestBlob& blob : written) expect_readable(blob);
      heal_disks();
    }
  }
}

TEST_F(DamageTest, BlobsReadBackWithAnyTwoDrivesRotten) {
  for (size_t first = 0; first < disks.size(); ++first) {
    for (size_t second = 0; second < first; ++second) {
      const std::array written{write(5001), write(2_MiB + 1)};
      rot_all_of(disks[first]);
      rot_all_of(disks[second]);
      for (const TestBlob& blob : written) expect_readable(blob);
    }
  }
}

TEST_F(DamageTest, BlobsReadBackAfterTwoDisksWereReplacedByEmptyOnes) {
  const std::array written{write(100), write(5001), write(3_MiB + 1)};
  disks[0].replace();
  disks[1].replace();
  restart();
  for (const TestBlob& blob : written) expect_readable(blob);
}

TEST_F(DamageTest, EveryShardMayBeDamagedIfNoRowLosesMoreThanTwoBlocks) {
  const TestBlob blob = write(1_MiB);
  for (int row = 0; row < 60; ++row) {
    shard(row % 6).flip_bit(row * kBlockBytes, random);
    shard((row + 1 + row / 6 % 5) % 6).flip_bit(row * kBlockBytes, random);
  }
  expect_readable(blob);
}

TEST_F(DamageTest, ThreeBadBlocksInOneRowLoseThoseBlocksAndNothingElse) {
  const TestBlob blob = write(1_MiB);
  for (const int index : {0, 2, 5}) shard(index).flip_bit(10 * kBlockBytes, random);

  EXPECT_TRUE(failed_with(run(try_read(blob, 10 * kPayloadBytes, 1)), Errc::corrupt));
  EXPECT_TRUE(run(try_read(blob, 0, 10 * kPayloadBytes)));
  EXPECT_TRUE(run(try_read(blob, 11 * kPayloadBytes, 300_KiB)));
}

TEST_F(DamageTest, WithThreeDrivesRottenAReadFailsAndServesNoWrongByte) {
  const std::array written{write(100_KiB), write(5_MiB)};
  for (const size_t index : {0, 2, 4}) rot_all_of(disks[index]);
  for (const TestBlob& blob : written) EXPECT_TRUE(failed_with(read(blob), Errc::corrupt));
}

TEST_F(DamageTest, SoundBlocksThatLandAtTheWrongAddressAreNotServed) {
  std::vector<TestBlob> written = write_together(5, 100_KiB);
  for (const int index : {0, 1}) disk_with_shard(index).faults.misdirected_writes = 1;
  for (int i = 0; i < 10; ++i) written.push_back(write(100_KiB));
  for (const TestBlob& blob : written) expect_readable(blob);
  EXPECT_GT(server->counter("cairn_rebuilt_bytes_total"), 0);
}

TEST_F(DamageTest, AnAcknowledgedBlobSurvivesAPowerCutAtAnyMomentWithItsFullParity) {
  for (const uint64_t size : {5000UL, 2_MiB + 1}) {
    Result<TestBlob> blob = fail(Errc::absent, "not written yet");
    for (uint64_t steps = 0; !blob; ++steps) {
      machine.power.cut_after(steps);
      blob = run(try_write(size));
      restart();
    }
    disks[0].faults.read_errors = disks[1].faults.read_errors = 1;
    expect_readable(*blob);
    heal_disks();
  }
  EXPECT_EQ(leaks_after_settling(), Problems{});
}

TEST_F(DamageTest, WithDrivesDownNewSegmentsNarrowAndKeepTheirParity) {
  disks[4].faults.offline = disks[5].faults.offline = true;
  restart();
  const std::array written{write(5001), write(3_MiB + 1)};
  rot_all_of(disks[0]);
  rot_all_of(disks[1]);
  for (const TestBlob& blob : written) {
    EXPECT_EQ(segment_of(blob).data_shards(), 2);
    expect_readable(blob);
  }
}

TEST_F(DamageTest, ASmallBlobMovesToANewSegmentWhenADriveFailsItsWrite) {
  const TestBlob before = write(5001);
  disks[3].faults.write_errors = 1;
  const TestBlob after = write(5001);

  EXPECT_EQ(segment_of(after).data_shards(), 3);
  EXPECT_EQ(segment_of(after).parity_shards(), 2);
  expect_readable(before);
  expect_readable(after);
}

TEST_F(DamageTest, NothingIsAcknowledgedWithoutItsParity) {
  for (const size_t index : {0, 1, 2, 3}) disks[index].faults.write_errors = 1;
  EXPECT_FALSE(run(try_write(5001)));
  EXPECT_FALSE(run(try_write(3_MiB)));
}

TEST_F(DamageTest, FullDrivesRefuseWritesAndGoOnWithReadsAndDeletes) {
  const TestBlob blob = write(3_MiB);
  for (test::Disk& disk : disks) disk.faults.space = test::Faults::Space::none;
  EXPECT_TRUE(failed_with(run(try_write(3_MiB)), Errc::no_space));
  EXPECT_TRUE(failed_with(run(try_write(5001)), Errc::no_space));
  expect_readable(blob);
  drop(blob);
  EXPECT_EQ(remains_after_restart(), Problems{});
}

}  // namespace
}  // namespace cairn::storage
