#include <gtest/gtest.h>

#include "storage/upkeep/segment_files.h"
#include "tests/storage/blob_fixture.h"

namespace cairn::storage {
namespace {

using namespace std::chrono_literals;

class RepairTest : public BlobFixture {
 protected:
  RepairTest() { restart({.repairs = true}); }

  void replace_disks(std::initializer_list<size_t> indexes) {
    for (const size_t index : indexes) disks[index].replace();
  }

  Census census() {
    return must(run(Census::take(server->store(), *server->segments().tier().view(), server->segments())));
  }

  record::Scrub scrub(bool deep) {
    must(run(server->upkeep().scrubber.request(deep)));
    run(server->run_jobs());
    return must(run(server->upkeep().scrubber.state()));
  }

  test::ShardFile& file_of(const TestBlob& blob, int shard) {
    const DriveId drive{segment_of(blob).drives(shard)};
    const auto disk = std::ranges::find(disks, drive, [](const test::Disk& each) { return each.device.id; });
    return *disk->drive.files().at({SegmentId{record_of(blob).extents(0).segment()}, shard});
  }

  Task<Duration> time_to_read(TestBlob blob) {
    const Instant began = now();
    must(co_await try_read(blob, 0, blob.bytes.size()));
    co_return now() - began;
  }
};

TEST_F(RepairTest, RebuiltShardsSurviveTheLossOfTwoOtherDrives) {
  const std::array written{write(3_MiB + 1), write(5000), write(2_MiB)};
  replace_disks({0, 1});
  run(server->settle());
  EXPECT_EQ(census().least_margin, 2);
  EXPECT_EQ(server->metadata_copies(), 3);

  replace_disks({2, 3});
  restart();
  for (const TestBlob& blob : written) expect_readable(blob);
}

TEST_F(RepairTest, TheMostEndangeredSegmentIsRepairedFirst) {
  const TestBlob safer = write(3_MiB);
  const TestBlob endangered = write(3_MiB);
  const SegmentId id{record_of(endangered).extents(0).segment()};
  auto stored = must(run(metadata::load<record::Segment>(server->store(), segment_key(id))));
  stored->set_drives(stored->drives(0) == std::to_underlying(disks[0].device.id) ? 1 : 0, /*a drive that has left*/ 1);
  must(run(save_segment(server->store(), id, stored)));
  replace_disks({0});
  run(server->settle());

  const auto revision_of = [&](const TestBlob& blob) {
    return must(run(server->store().get(segment_key(SegmentId{record_of(blob).extents(0).segment()})))).revision;
  };
  EXPECT_EQ(census().least_margin, 2);
  EXPECT_LT(revision_of(endangered), revision_of(safer));
}

TEST_F(RepairTest, TheOnlyFreeDriveGoesToAMissingShardAndNotToOneThatIsDraining) {
  const TestBlob blob = write(3_MiB);
  for (test::Disk& disk : disks) {
    if (disk.device.id == DriveId{segment_of(blob).drives(0)}) disk.faults.draining = true;
    if (disk.device.id == DriveId{segment_of(blob).drives(5)}) disk.replace();
  }
  run(server->settle());
  EXPECT_EQ(census().least_margin, 2);
}

TEST_F(RepairTest, ABadBlockThatAReadMeetsIsMended) {
  const TestBlob blob = write(3_MiB);
  file_of(blob, 0).flip_bit(0, random);
  expect_readable(blob);
  run(server->run_jobs());
  EXPECT_EQ(server->counter("cairn_mended_blocks_total"), 1);

  const uint64_t rebuilt_bytes = server->counter("cairn_rebuilt_bytes_total");
  expect_readable(blob);
  EXPECT_EQ(server->counter("cairn_rebuilt_bytes_total"), rebuilt_bytes);
}

TEST_F(RepairTest, OnlyADeepScrubFindsParityThatVerifiesButIsWrong) {
  const TestBlob blob = write(3_MiB);
  const SegmentLayout layout = must(run(server->segments().find(SegmentId{record_of(blob).extents(0).segment()})));
  const Buffer forged(kBlockBytes);
  std::ranges::fill(forged.bytes(), 7);
  layout.checksums(4).stamp(0, forged.bytes().data());
  file_of(blob, 4).overwrite(0, forged.bytes());

  EXPECT_EQ(scrub(/*deep=*/false).findings_size(), 0);
  EXPECT_EQ(scrub(/*deep=*/true).findings_size(), 1);
}

TEST_F(RepairTest, ADeepScrubFindsABlobThatItsSegmentDoesNotList) {
  const TestBlob blob = write(5000);
  metadata::Batch batch;
  batch.erase(content_key(SegmentId{record_of(blob).extents(0).segment()}, blob.id));
  must(run(server->store().commit(batch)));
  EXPECT_EQ(scrub(/*deep=*/true).findings_size(), 1);
}

TEST_F(RepairTest, BlobsBeyondParityAreKnownAsLostAndTheirNeighboursAreNot) {
  const TestBlob lost = write(5000);
  const TestBlob neighbour = write(5000);
  for (const int shard : {0, 1, 4}) file_of(lost, shard).flip_bit(0, random);
  scrub(/*deep=*/false);
  EXPECT_EQ(must(run(server->upkeep().healer.losses().blobs())), std::set{lost.id});
  expect_readable(neighbour);
}

TEST_F(RepairTest, ReadsDoNotWaitForASlowDrive) {
  const TestBlob blob = write(3_MiB);
  expect_readable(blob);
  for (test::Disk& disk : disks) {
    if (disk.device.id == DriveId{segment_of(blob).drives(0)}) disk.faults.extra_latency = 10s;
  }
  for (int i = 0; i < 3; ++i) EXPECT_LT(run(time_to_read(blob)), 1s);  // of simulated time
  EXPECT_GT(server->counter("cairn_hedged_reads_total"), 0);
}

TEST(SlowQueueTest, ADriveWhoseQueueStaysDeepForThirtySecondsGetsNoNewSegments) {
  test::Machine machine(7, /*seed=*/1);
  test::Server server(machine);
  must(machine.executor.run(server.start({})));
  Tier& tier = server.segments().tier();
  const DriveId busy = machine.disks[0].device.id;
  machine.disks[0].device.queue_depth = 33;
  for (int second = 0; second < 29; ++second) tier.sample_queues();
  EXPECT_FALSE(tier.is_slow(busy));

  tier.sample_queues();
  EXPECT_TRUE(tier.is_slow(busy));
  for (int i = 0; i < 100; ++i) EXPECT_EQ(std::ranges::count(must(tier.place({})).drives, busy), 0);

  machine.disks[0].device.queue_depth = 0;
  tier.sample_queues();
  EXPECT_FALSE(tier.is_slow(busy));
}

}  // namespace
}  // namespace cairn::storage
