#include "erasure/coder.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <random>
#include <thread>

#include "base/encoding.h"
#include "erasure/reference_coder.h"

namespace cairn::erasure {
namespace {

using Shards = std::vector<std::string>;

void isal_encode(Code code, std::span<const uint8_t* const> data, std::span<uint8_t* const> parity, size_t bytes) {
  Coder::of(code).encode(data, parity, bytes);
}

// The parity buffers start dirty, as pooled ones do.
Shards with_parity(Code code, Shards shards, decltype(isal_encode) encode = isal_encode) {
  const size_t bytes = shards.front().size();
  shards.resize(code.shards(), std::string(bytes, '?'));
  std::vector<uint8_t*> starts;
  for (std::string& shard : shards) starts.push_back(mutable_bytes_of(shard).data());
  encode(code, std::span(starts).first(code.data_shards), std::span(starts).last(code.parity_shards), bytes);
  return shards;
}

class CoderTest : public testing::Test {
 protected:
  Shards random_data(Code code, size_t bytes) {
    Shards shards(code.data_shards, std::string(bytes, '\0'));
    for (std::string& shard : shards) std::ranges::generate(shard, [&] { return static_cast<char>(random_()); });
    return shards;
  }

  // Gives the survivors to the coder in a random order.
  void expect_rest_is_rebuilt(Code code, const Shards& shards, std::vector<int> survivors) {
    std::ranges::shuffle(survivors, random_);
    std::vector<Coder::Source> sources;
    sources.reserve(survivors.size());
    for (const int shard : survivors) sources.push_back({shard, bytes_of(shards[shard]).data()});

    for (int target = 0; target < code.shards(); ++target) {
      if (std::ranges::count(survivors, target) > 0) continue;
      std::string rebuilt(shards[target].size(), '?');
      Coder::of(code).rebuild(sources, target, mutable_bytes_of(rebuilt));
      ASSERT_EQ(rebuilt, shards[target]) << to_string(code) << ", shard " << target << " from "
                                         << testing::PrintToString(survivors);
    }
  }

  std::vector<int> random_survivors(Code code) {
    std::vector<int> shards(code.shards());
    for (int shard = 0; shard < code.shards(); ++shard) shards[shard] = shard;
    std::ranges::shuffle(shards, random_);
    shards.resize(code.data_shards);
    return shards;
  }

 private:
  std::mt19937_64 random_{1};
};

// Worked out from the definition of Matrix::isal_cauchy. If this changes, stored segments can no longer be rebuilt.
TEST_F(CoderTest, ParityKeepsItsStoredFormat) {
  const Shards shards = with_parity({4, 2}, {"one cair", "n marks ", "the path", " uphill."});
  EXPECT_EQ(to_hex(shards[4]), "55536a79546fe2f0");
  EXPECT_EQ(to_hex(shards[5]), "44ed423f004818d9");
}

TEST_F(CoderTest, ParityEqualsJerasuresForEveryCode) {
  for (int k = 1; k <= kMaxShards; ++k) {
    for (int m = 0; k + m <= kMaxShards; ++m) {
      const Shards data = random_data({k, m}, 131);
      ASSERT_EQ(with_parity({k, m}, data), with_parity({k, m}, data, reference_encode)) << k << "+" << m;
    }
  }
}

TEST_F(CoderTest, ParityEqualsJerasuresAtOddLengths) {
  for (const Code code : {Code{1, 1}, Code{4, 2}, Code{8, 3}, Code{17, 7}}) {
    for (const size_t bytes : {0, 1, 15, 16, 17, 31, 33, 63, 64, 65, 4095, 4097, 70'001}) {
      const Shards data = random_data(code, bytes);
      ASSERT_EQ(with_parity(code, data), with_parity(code, data, reference_encode)) << to_string(code) << " " << bytes;
    }
  }
}

TEST_F(CoderTest, RebuildsAfterEveryPatternOfLoss) {
  for (const Code code :
       {Code{1, 1}, Code{1, 2}, Code{2, 1}, Code{2, 2}, Code{3, 2}, Code{4, 2}, Code{8, 2}, Code{8, 4}}) {
    const Shards shards = with_parity(code, random_data(code, 77));
    for (unsigned pattern = 0; pattern < 1U << code.shards(); ++pattern) {
      if (std::popcount(pattern) != code.data_shards) continue;
      std::vector<int> survivors;
      for (unsigned rest = pattern; rest != 0; rest &= rest - 1) survivors.push_back(std::countr_zero(rest));
      expect_rest_is_rebuilt(code, shards, survivors);
    }
  }
}

TEST_F(CoderTest, RebuildsTheWidestCodesAtOddLengths) {
  for (const Code code : {Code{31, 1}, Code{28, 4}, Code{16, 16}, Code{1, 31}}) {
    for (const size_t bytes : {0, 1, 63, 4097}) {
      expect_rest_is_rebuilt(code, with_parity(code, random_data(code, bytes)), random_survivors(code));
    }
  }
}

TEST_F(CoderTest, ThreadsShareOneCoderForEachCode) {
  std::array<const Coder*, 4> coders{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(coders.size());
    for (const Coder*& coder : coders) threads.emplace_back([&coder] { coder = &Coder::of({9, 5}); });
  }
  EXPECT_EQ(std::ranges::count(coders, &Coder::of({9, 5})), 4);
  EXPECT_EQ(coders[0]->code(), (Code{9, 5}));
}

}  // namespace
}  // namespace cairn::erasure
