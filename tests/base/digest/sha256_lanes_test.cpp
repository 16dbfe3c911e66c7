#include "base/digest/sha256_lanes.h"

#include <gtest/gtest.h>

#include "base/digest/checksum.h"
#include "tests/base/digest/seeded_bytes.h"

namespace cairn {
namespace {

TEST(Sha256LanesTest, MatchesOpenSslAtEveryLaneCountAndTailLength) {
  constexpr size_t kBlocks = 37;
  for (size_t count = 1; count <= kMaxHashLanes; ++count) {
    std::vector<std::vector<uint8_t>> streams(count);
    std::vector<HashState> states(count, kSha256.initial);
    std::vector<HashLane> lanes(count);
    for (size_t i = 0; i < count; ++i) {
      streams[i] = seeded_bytes(kBlocks * kHashBlockBytes + (count * 16 + i * 7) % kHashBlockBytes, i);
      lanes[i] = {&states[i], streams[i].data()};
    }

    kSha256.compress(lanes, kBlocks);

    for (size_t i = 0; i < count; ++i) {
      const ConstBytes stream(streams[i]);
      EXPECT_EQ(kSha256.finish(states[i], stream.subspan(kBlocks * kHashBlockBytes), stream.size()),
                checksum(ChecksumAlgorithm::sha256, stream))
          << "lane " << i << " of " << count;
    }
  }
}

}  // namespace
}  // namespace cairn
