#include "storage/segments/block.h"

#include <gtest/gtest.h>

#include "tests/support/random.h"

namespace cairn::storage {
namespace {

constexpr StoreId kStore{7};
constexpr ShardId kStampedShard{SegmentId{11}, 2};
constexpr uint64_t kRow = 5;

std::vector<uint8_t> stamped_block(const BlockChecksums& checksums) {
  const ConstBytes noise = bytes_of(test::Random(1).bytes(kBlockBytes));
  std::vector<uint8_t> block(noise.begin(), noise.end());
  checksums.stamp(kRow, block.data());
  return block;
}

// How many of the block's first bytes cannot change unnoticed.
size_t covered_bytes(const BlockChecksums& checksums) {
  std::vector<uint8_t> block = stamped_block(checksums);
  for (size_t i = 0; i < kBlockBytes; ++i) {
    block[i] ^= 1U << i % 8;
    if (checksums.verify(kRow, block.data())) return i;
    block[i] ^= 1U << i % 8;
  }
  return kBlockBytes;
}

TEST(BlockTest, ABlockVerifiesOnlyAtTheAddressForWhichItWasWritten) {
  const std::vector<uint8_t> block = stamped_block({kStore, kStampedShard, false});
  EXPECT_TRUE(BlockChecksums(kStore, kStampedShard, false).verify(kRow, block.data()));

  EXPECT_FALSE(BlockChecksums(kStore, kStampedShard, false).verify(kRow + 1, block.data()));
  EXPECT_FALSE(BlockChecksums(kStore, {kStampedShard.segment, 3}, false).verify(kRow, block.data()));
  EXPECT_FALSE(BlockChecksums(kStore, {SegmentId{12}, kStampedShard.index}, false).verify(kRow, block.data()));
  EXPECT_FALSE(BlockChecksums(StoreId{8}, kStampedShard, false).verify(kRow, block.data()));
}

TEST(BlockTest, AFlippedBitIsNoticedInEveryByteThatMeansSomething) {
  EXPECT_EQ(covered_bytes({kStore, kStampedShard, /*is_parity=*/false}), kPayloadBytes + sizeof(uint32_t));
  EXPECT_EQ(covered_bytes({kStore, kStampedShard, /*is_parity=*/true}), kBlockBytes);
}

TEST(BlockTest, SpaceThatWasNeverWrittenDoesNotPassForAPayloadOfZeros) {
  const BlockChecksums checksums(kStore, kStampedShard, false);
  std::vector<uint8_t> block(kBlockBytes, 0);
  EXPECT_FALSE(checksums.verify(kRow, block.data()));
  checksums.stamp(kRow, block.data());
  EXPECT_TRUE(checksums.verify(kRow, block.data()));
}

}  // namespace
}  // namespace cairn::storage
