#include "base/digest/md5.h"

#include <gtest/gtest.h>
#include <openssl/evp.h>

#include <vector>

#include "base/digest/md5_kernels.h"
#include "base/encoding.h"
#include "tests/base/digest/seeded_bytes.h"

namespace cairn {
namespace {

std::string openssl_md5(ConstBytes bytes) {
  std::string digest(16, '\0');
  EXPECT_EQ(EVP_Digest(bytes.data(), bytes.size(), mutable_bytes_of(digest).data(), nullptr, EVP_md5(), nullptr), 1);
  return digest;
}

// Lane i starts i blocks into its stream and at an alignment of its own, and ends where its allocation does.
void expect_lanes_match_openssl(decltype(Md5Kernel::compress) compress, size_t lane_count, size_t blocks) {
  std::vector<std::vector<uint8_t>> buffers(lane_count);
  std::vector<HashState> states(lane_count, kMd5.initial);
  std::vector<HashLane> lanes(lane_count);
  for (size_t i = 0; i < lane_count; ++i) {
    buffers[i] = seeded_bytes(i + (i + blocks) * kHashBlockBytes, i);
    lanes[i] = {&states[i], buffers[i].data() + i};
    md5_compress({&lanes[i], 1}, i);
    lanes[i].data += i * kHashBlockBytes;
  }

  compress(lanes, blocks);

  for (size_t i = 0; i < lane_count; ++i) {
    const ConstBytes stream = ConstBytes(buffers[i]).subspan(i);
    EXPECT_EQ(kMd5.finish(states[i], {}, stream.size()), openssl_md5(stream))
        << "lane " << i << " of " << lane_count << ", " << blocks << " blocks";
  }
}

TEST(Md5Test, GivesTheDigestsOfRfc1321) {
  EXPECT_EQ(to_hex(md5({})), "d41d8cd98f00b204e9800998ecf8427e");
  EXPECT_EQ(to_hex(md5(bytes_of("abc"))), "900150983cd24fb0d6963f7d28e17f72");
}

TEST(Md5Test, PadsEveryLengthAsOpenSslDoes) {
  for (size_t length = 0; length <= 4 * kHashBlockBytes; ++length) {
    const auto bytes = seeded_bytes(length, length);
    EXPECT_EQ(md5(bytes), openssl_md5(bytes)) << length << " bytes";
  }
}

TEST(Md5Test, CountsTheLengthInSixtyFourBits) { EXPECT_NE(kMd5.finish({}, {}, 4_GiB), kMd5.finish({}, {}, 0)); }

TEST(Md5Test, AdvancesAnyNumberOfStreamsTogether) {
  for (size_t lanes = 1; lanes <= kMaxHashLanes; ++lanes) expect_lanes_match_openssl(md5_compress, lanes, 100);
}

class Md5KernelTest : public testing::TestWithParam<Md5Kernel> {};

TEST_P(Md5KernelTest, MatchesOpenSslAtEveryLaneCount) {
  if (!cpu_has(GetParam().needs)) GTEST_SKIP() << "this CPU cannot run the kernel";
  for (size_t lanes = 1; lanes <= GetParam().max_lanes; ++lanes) {
    for (const size_t blocks : {0, 1, 2, 37}) expect_lanes_match_openssl(GetParam().compress, lanes, blocks);
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Md5KernelTest, testing::ValuesIn(md5_kernels().begin(), md5_kernels().end()),
                         [](const auto& kernel) { return std::string(kernel.param.name); });

}  // namespace
}  // namespace cairn
