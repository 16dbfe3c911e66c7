#include "storage/segments/stripe.h"

#include <gtest/gtest.h>

#include "erasure/reference_coder.h"
#include "tests/support/random.h"

namespace cairn::storage {
namespace {

constexpr uint64_t kFirstRow = 3;

// Pieces that end in the middle of blocks, coded into memory that was dirty.
class StripeTest : public testing::TestWithParam<erasure::Code> {
 protected:
  StripeTest() {
    const Slice all{nullptr, bytes_of(bytes)};
    const std::array pieces{all.part(0, 1), all.part(1, 5000), all.part(5001, bytes.size() - 5001)};
    encode_stripe(layout, kFirstRow, pieces, mutable_bytes_of(cells));
  }

  uint8_t* block(int shard, uint64_t row) { return &mutable_bytes_of(cells)[(shard * rows + row) * kBlockBytes]; }

  const erasure::Code code = GetParam();
  const SegmentLayout layout{StoreId{1}, SegmentId{2}, code};
  const std::string_view bytes = test::Random(1).bytes(300'001);
  const uint64_t rows = cell_blocks_for(bytes.size(), code);
  std::string cells = std::string(code.shards() * rows * kBlockBytes, '\xaa');
};

INSTANTIATE_TEST_SUITE_P(Codes, StripeTest,
                         testing::Values(erasure::Code{1, 1}, erasure::Code{4, 2}, erasure::Code{7, 3}));

TEST_P(StripeTest, DataCellsHoldTheBytesInOrderAndThenZeros) {
  std::string payloads;
  for (int shard = 0; shard < code.data_shards; ++shard) {
    for (uint64_t row = 0; row < rows; ++row) payloads += text_of({block(shard, row), kPayloadBytes});
  }
  EXPECT_TRUE(payloads.starts_with(bytes));
  EXPECT_EQ(payloads.find_first_not_of('\0', bytes.size()), std::string::npos);
}

TEST_P(StripeTest, EveryBlockVerifiesAtItsAddress) {
  for (int shard = 0; shard < code.shards(); ++shard) {
    for (uint64_t row = 0; row < rows; ++row) {
      EXPECT_TRUE(layout.checksums(shard).verify(kFirstRow + row, block(shard, row))) << shard << ", " << row;
    }
  }
}

TEST_P(StripeTest, ParityIsWhatJerasureComputes) {
  constexpr size_t kCodedBytes = kPayloadBytes + sizeof(uint32_t);
  for (uint64_t row = 0; row < rows; ++row) {
    std::vector<std::array<uint8_t, kBlockBytes>> expected(code.parity_shards);
    std::vector<const uint8_t*> data(code.data_shards);
    std::vector<uint8_t*> parity(code.parity_shards);
    for (int i = 0; i < code.data_shards; ++i) data[i] = block(i, row);
    for (int i = 0; i < code.parity_shards; ++i) parity[i] = expected[i].data();
    erasure::reference_encode(code, data, parity, kBlockBytes);

    for (int i = 0; i < code.parity_shards; ++i) {
      EXPECT_EQ(std::memcmp(block(code.data_shards + i, row), parity[i], kCodedBytes), 0) << i << ", " << row;
    }
  }
}

}  // namespace
}  // namespace cairn::storage
