// Blobs on sound drives: what comes back, and what it costs.
#include <set>

#include "storage/blobs/blob_writer.h"
#include "tests/storage/blob_fixture.h"
#include "tests/support/transfers.h"

namespace cairn::storage {
namespace {

class RoundTripTest : public BlobFixture {
 protected:
  // Just below, at and just above each size at which a blob's shape changes.
  std::vector<uint64_t> sizes_at_edges() {
    const uint64_t stripe_bytes = BlobWriter(blobs(), std::nullopt).piece_bytes();
    std::vector<uint64_t> sizes{1};
    for (const uint64_t edge :
         {kMaxTinyBlobBytes, kPayloadBytes, 4 * kPayloadBytes, stripe_bytes, kMaxPackedBlobBytes, 2 * stripe_bytes}) {
      sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
    }
    return sizes;
  }
};

TEST_F(RoundTripTest, BlobsOfEveryShapeReadBack) {
  for (const uint64_t size : sizes_at_edges()) expect_readable(write(size));
}

TEST_F(RoundTripTest, BlobsOfUnknownLengthReadBack) {
  for (const uint64_t size : sizes_at_edges()) expect_readable(write(size, Length::unknown));
}

TEST_F(RoundTripTest, ATinyBlobLiesInItsRecord) {
  const TestBlob blob = write(kMaxTinyBlobBytes);
  EXPECT_EQ(record_of(blob).content(), blob.bytes);
  EXPECT_EQ(written_bytes_on_drives(), 0);
}

TEST_F(RoundTripTest, ALargeBlobHasASealedSegmentToItselfAndLittlePadding) {
  const TestBlob blob = write(7_MiB + 1);
  EXPECT_EQ(segment_of(blob).kind(), record::Segment::STREAMED);
  EXPECT_EQ(segment_of(blob).state(), record::Segment::SEALED);
  EXPECT_LE(record_of(blob).extents_size(), 2);
  EXPECT_LT(written_bytes_on_drives(), blob.bytes.size() * 151 / 100);
}

TEST_F(RoundTripTest, SmallBlobsThatWaitTogetherShareAStripe) {
  std::set<uint64_t> stripes;
  for (const TestBlob& blob : write_together(50, 3000)) {
    stripes.insert(record_of(blob).extents(0).first_row());
    expect_readable(blob);
  }
  EXPECT_LE(stripes.size(), 2);
}

TEST_F(RoundTripTest, ARangeCostsLittleMoreThanItsSizeInDriveReads) {
  const TestBlob blob = write(8_MiB);
  for (int i = 0; i < 50; ++i) {
    const uint64_t before = bytes_read_from_drives();
    must(run(try_read(blob, random.below(7_MiB), 150_KiB)));
    EXPECT_LE(bytes_read_from_drives() - before, 150_KiB + 3 * kBlockBytes);
  }
}

TEST_F(RoundTripTest, RangesOfSeveralBlobsComeInOrder) {
  const TestBlob tiny = write(100);
  const TestBlob small = write(50_KiB);
  const TestBlob large = write(3_MiB);
  BlobReader reader = must(run(BlobReader::open(blobs(), {large.range(1, 2_MiB), tiny.whole(), small.range(7, 9000)})));
  std::string received;
  must(run(test::download(reader, {}, received)));
  EXPECT_TRUE(received == fmt::format("{}{}{}", large.bytes.substr(1, 2_MiB), tiny.bytes, small.bytes.substr(7, 9000)));
}

TEST_F(RoundTripTest, AReaderThatGaveItsMemoryBackGoesOnWhereItStopped) {
  const TestBlob blob = write(5_MiB);
  BlobReader reader = must(run(BlobReader::open(blobs(), {blob.whole()})));
  size_t delivered_bytes = 0;
  for (const Slice& slice : must(run(reader.next()))) delivered_bytes += slice.size();
  reader.give_back(1000);
  EXPECT_TRUE(blobs().read_budget.try_allocate(64_MiB));

  std::string received;
  must(run(test::download(reader, {}, received)));
  EXPECT_TRUE(received == blob.bytes.substr(delivered_bytes - 1000));
}

TEST_F(RoundTripTest, TransfersLargerThanTheBudgetsTakeTurns) {
  restart({.buffer_bytes = 1_MiB});
  std::vector<Task<Result<void>>> reads;
  for (const TestBlob& blob : write_together(4, 5_MiB)) reads.push_back(try_read(blob, 0, 5_MiB));
  EXPECT_TRUE(run(all_succeed(std::move(reads))));
}

}  // namespace
}  // namespace cairn::storage
