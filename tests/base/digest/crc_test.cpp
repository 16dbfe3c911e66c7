#include "base/digest/crc.h"

#include <gtest/gtest.h>

#include <boost/crc.hpp>
#include <string>

#include "base/digest/crc64_kernels.h"
#include "tests/base/digest/seeded_bytes.h"

namespace cairn {
namespace {

// Each polynomial is as the standards write it, not reflected as the code under test has it.
template <class Word, Word Polynomial, auto Update, auto Combine>
struct Crc {
  static constexpr auto kUpdate = Update;
  static constexpr auto kCombine = Combine;

  static Word by_boost(ConstBytes bytes) {
    boost::crc_optimal<8 * sizeof(Word), Polynomial, ~Word{0}, ~Word{0}, true, true> crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
  }
};

struct Crc32 : Crc<uint32_t, 0x04c11db7, crc32, crc32_combine> {};
struct Crc32c : Crc<uint32_t, 0x1edc6f41, crc32c, crc32c_combine> {};
struct Crc64Nvme : Crc<uint64_t, 0xad93d23594c93659, crc64nvme, crc64nvme_combine> {};

template <class T>
class CrcTest : public testing::Test {};

using Crcs = testing::Types<Crc32, Crc32c, Crc64Nvme>;
TYPED_TEST_SUITE(CrcTest, Crcs);

TYPED_TEST(CrcTest, MatchesBoostAtEveryShortLength) {
  for (size_t length = 0; length < 1100; ++length) {
    const auto bytes = seeded_bytes(length, length);
    ASSERT_EQ(TypeParam::kUpdate(0, bytes), TypeParam::by_boost(bytes)) << length << " bytes";
  }
}

TYPED_TEST(CrcTest, ContinuesFromAnEarlierResult) {
  const auto buffer = seeded_bytes(2000);
  const ConstBytes bytes = buffer;
  const auto whole = TypeParam::by_boost(bytes);
  for (size_t cut = 0; cut <= bytes.size(); ++cut) {
    ASSERT_EQ(TypeParam::kUpdate(TypeParam::kUpdate(0, bytes.first(cut)), bytes.subspan(cut)), whole) << "at " << cut;
  }
}

TYPED_TEST(CrcTest, CombinesTwoRunsIntoTheCrcOfBoth) {
  const auto buffer = seeded_bytes(1_MiB + 3);
  const ConstBytes bytes = buffer;
  const auto whole = TypeParam::by_boost(bytes);
  for (const size_t cut : {0UL, 1UL, 3UL, 4UL, 77'777UL, bytes.size() - 1, bytes.size()}) {
    const auto first = TypeParam::kUpdate(0, bytes.first(cut));
    const auto second = TypeParam::kUpdate(0, bytes.subspan(cut));
    EXPECT_EQ(TypeParam::kCombine(first, second, bytes.size() - cut), whole) << "at " << cut;
  }
}

TYPED_TEST(CrcTest, CombinesHugeRunsAlikeInEitherOrder) {
  constexpr auto kCombine = TypeParam::kCombine;
  for (int bit = 0; bit < 63; ++bit) {
    const uint64_t length = uint64_t{1} << bit;
    EXPECT_EQ(kCombine(kCombine(11, 22, length), 33, length), kCombine(11, kCombine(22, 33, length), 2 * length));
  }
}

class Crc64KernelTest : public testing::TestWithParam<Crc64Kernel> {};

TEST_P(Crc64KernelTest, MatchesBoostAtEveryLengthAndAlignment) {
  if (!cpu_has(GetParam().needs)) GTEST_SKIP() << "this CPU cannot run the kernel";
  for (size_t length = 0; length < 1600; ++length) {
    const size_t skipped = length % 61;
    const auto buffer = seeded_bytes(skipped + length, length);
    const ConstBytes bytes = buffer;
    const uint64_t remainder = ~Crc64Nvme::by_boost(bytes.first(skipped));
    ASSERT_EQ(~GetParam().update(remainder, bytes.subspan(skipped)), Crc64Nvme::by_boost(bytes)) << length << " bytes";
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Crc64KernelTest, testing::ValuesIn(crc64_kernels().begin(), crc64_kernels().end()),
                         [](const auto& kernel) { return std::string(kernel.param.name); });

}  // namespace
}  // namespace cairn
