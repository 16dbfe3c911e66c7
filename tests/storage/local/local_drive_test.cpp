#include "storage/local/local_drive.h"

#include <gtest/gtest.h>

#include "base/async/event_loop.h"
#include "base/async/future.h"
#include "base/buffer.h"
#include "storage/local/label.h"
#include "tests/support/must.h"
#include "tests/support/random.h"
#include "tests/support/temporary_folder.h"

namespace cairn::storage {
namespace {

namespace fs = std::filesystem;
using test::must;

constexpr ShardId kShard{SegmentId{1}, 0};
constexpr Drive::Plan kSmall{.expected_bytes = 1_MiB, .allocate = false, .use_reserve = false};

class LocalDriveTest : public testing::TestWithParam<IoMethod> {
 protected:
  void SetUp() override {
    if (GetParam() == IoMethod::io_uring && best_io_method() != IoMethod::io_uring) {
      GTEST_SKIP() << "io_uring is not allowed here";
    }
    must(write_label(folder.path(), {}));
    must(ensure_folder(folder.path() / kShardsFolder));
    must(loop.run(drive.refresh()));
    must(loop.run(drive.create(kShard, kSmall)));
  }

  Task<Result<void>> write(ShardId shard, uint64_t offset_bytes, std::string_view bytes, Flush flush = Flush::now) {
    const Buffer blocks(bytes.size());
    std::memcpy(blocks.bytes().data(), bytes.data(), bytes.size());
    co_return co_await drive.write(shard, offset_bytes, blocks.bytes(), flush);
  }

  Result<std::string> read(ShardId shard, uint64_t offset_bytes, size_t length) {
    const Buffer blocks(length);
    CAIRN_TRY_SYNC(loop.run(drive.read(shard, offset_bytes, blocks.bytes())));
    return std::string(text_of(blocks.bytes()));
  }

  void empty_folder() {
    for (const auto& entry : fs::directory_iterator(folder.path())) fs::remove_all(entry);
  }

  test::TemporaryFolder folder;
  test::Random random{1};
  Metrics metrics;
  EventLoop loop;
  LocalDrive drive{DriveId{1}, folder.path(), {.io_method = GetParam(), .max_open_files = 2}, metrics};
};

INSTANTIATE_TEST_SUITE_P(Methods, LocalDriveTest, testing::Values(IoMethod::io_uring, IoMethod::threads),
                         [](const auto& method) { return method.param == IoMethod::threads ? "threads" : "io_uring"; });

TEST_P(LocalDriveTest, MoreWritesAtOnceThanARingHoldsAllLand) {
  const std::string_view bytes = random.bytes(600 * kIoAlignment);
  std::vector<Task<Result<void>>> writes;
  for (size_t offset = 0; offset < bytes.size(); offset += kIoAlignment) {
    writes.push_back(write(kShard, offset, bytes.substr(offset, kIoAlignment), Flush::later));
  }
  must(loop.run(all_succeed(std::move(writes))));
  must(loop.run(drive.flush(kShard)));

  EXPECT_EQ(must(loop.run(drive.size_bytes(kShard))), bytes.size());
  EXPECT_TRUE(must(read(kShard, 0, bytes.size())) == bytes);
}

TEST_P(LocalDriveTest, ShardsBeyondTheLimitOfOpenFilesAreOpenedAgain) {
  const std::string_view bytes = random.bytes(8 * kIoAlignment);
  for (int index = 0; index < 5; ++index) {
    must(loop.run(drive.create({SegmentId{2}, index}, kSmall)));
    must(loop.run(write({SegmentId{2}, index}, 0, bytes.substr(index, kIoAlignment))));
  }
  for (int index = 0; index < 5; ++index) {
    EXPECT_TRUE(must(read({SegmentId{2}, index}, 0, kIoAlignment)) == bytes.substr(index, kIoAlignment));
  }
}

TEST_P(LocalDriveTest, PreparingSpaceLeavesWhatLiesBeforeIt) {
  const std::string_view bytes = random.bytes(8_KiB);
  must(loop.run(write(kShard, 0, bytes)));
  const uint64_t end_bytes = must(loop.run(drive.prepare(kShard, 8_KiB)));
  EXPECT_TRUE(must(read(kShard, 0, end_bytes)) == std::string(bytes) + std::string(end_bytes - 8_KiB, '\0'));
}

TEST_P(LocalDriveTest, AReadPastTheEndFails) {
  must(loop.run(write(kShard, 0, random.bytes(8_KiB))));
  EXPECT_FALSE(read(kShard, 4_KiB, 8_KiB));
}

TEST_P(LocalDriveTest, CreatingAShardAgainKeepsItsContent) {
  const std::string_view bytes = random.bytes(4_KiB);
  must(loop.run(write(kShard, 0, bytes)));
  must(loop.run(drive.create(kShard, kSmall)));
  EXPECT_TRUE(must(read(kShard, 0, 4_KiB)) == bytes);
}

TEST_P(LocalDriveTest, ARemovedShardIsAnErrorToReadAndCanBeRemovedAgain) {
  must(loop.run(write(kShard, 0, random.bytes(4_KiB))));
  must(loop.run(drive.remove(kShard)));
  EXPECT_TRUE(failed_with(read(kShard, 0, 4_KiB), Errc::io));
  EXPECT_TRUE(loop.run(drive.remove(kShard)));
}

TEST_P(LocalDriveTest, AShardThatCannotFitIsRefusedWithoutCastingDoubtOnTheDrive) {
  const Drive::Plan huge{.expected_bytes = 1ULL << 60, .allocate = false, .use_reserve = true};
  EXPECT_TRUE(failed_with(loop.run(drive.create({SegmentId{2}, 0}, huge)), Errc::no_space));
  EXPECT_TRUE(drive.load().usable);
}

TEST_P(LocalDriveTest, AFolderThatWasEmptiedIsUnusableAndVouchesForNoRemoval) {
  empty_folder();
  EXPECT_FALSE(loop.run(drive.refresh()));
  EXPECT_FALSE(drive.load().usable);
  EXPECT_FALSE(loop.run(drive.remove(kShard)));
}

}  // namespace
}  // namespace cairn::storage
