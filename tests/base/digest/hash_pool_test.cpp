#include "base/digest/hash_pool.h"

#include <gtest/gtest.h>
#include <openssl/evp.h>

#include "base/async/event_loop.h"
#include "base/encoding.h"
#include "tests/base/digest/seeded_bytes.h"

namespace cairn {
namespace {

// On both sides of a block, of the least that goes to the pool, and of a step of its lanes.
constexpr std::array<size_t, 12> kPieceBytes{0,      1,          63,         64,         65,          16_KiB - 1,
                                             16_KiB, 16_KiB + 1, 64_KiB - 7, 64_KiB + 7, 130_KiB + 3, 300'001};

std::string openssl_digest(const EVP_MD* hash, std::string_view bytes) {
  std::string digest(EVP_MD_get_size(hash), '\0');
  EXPECT_EQ(EVP_Digest(bytes.data(), bytes.size(), mutable_bytes_of(digest).data(), nullptr, hash, nullptr), 1);
  return digest;
}

// A piece with memory of its own, so that a sanitizer sees any use after its release.
Slice seeded_piece(uint64_t seed) {
  static const std::vector<uint8_t> noise = seeded_bytes(1_MiB);
  const uint64_t choice = mix_bits(seed);
  const size_t bytes = kPieceBytes.at(choice % kPieceBytes.size());
  return Slice::of(std::string(text_of(noise).substr(mix_bits(choice) % 512_KiB, bytes)));
}

Task<> expect_right_digest(HashPools& pools, uint64_t seed) {
  HashStream md5(pools.md5);
  HashStream sha256(pools.sha256);
  std::string whole;
  for (uint64_t i = 0; i < seed % 13; ++i) {
    Slice piece = seeded_piece(seed * 100 + i);
    whole += text_of(piece.bytes);
    co_await sha256.update(piece);
    co_await md5.update(std::move(piece));
    if (i % 3 == 0) co_await yield();
  }
  const std::string md5_digest = co_await md5.finish();
  const std::string sha256_digest = co_await sha256.finish();
  EXPECT_EQ(to_hex(md5_digest), to_hex(openssl_digest(EVP_md5(), whole))) << "seed " << seed;
  EXPECT_EQ(to_hex(sha256_digest), to_hex(openssl_digest(EVP_sha256(), whole))) << "seed " << seed;
}

Task<> drop_midway(HashPools& pools, std::shared_ptr<const std::string> bytes) {
  HashStream stream(pools.md5);
  for (int i = 0; i < 3; ++i) co_await stream.update({bytes, bytes_of(*bytes)});
}

Task<> hash_many(HashPools& pools, uint64_t first_seed, std::shared_ptr<const std::string> dropped_bytes = {}) {
  for (uint64_t i = 0; i < 3 * kMaxHashLanes; ++i) {
    spawn(expect_right_digest(pools, first_seed + i));
    if (dropped_bytes) spawn(drop_midway(pools, dropped_bytes));
  }
  co_return;
}

class HashPoolTest : public testing::TestWithParam<size_t> {
 protected:
  EventLoop loop;
  EventLoop other_loop;
  HashPools pools{GetParam()};
};

TEST_P(HashPoolTest, ALoneStreamMatchesOpenSsl) {
  for (uint64_t seed = 0; seed < 13; ++seed) loop.run(expect_right_digest(pools, seed));
}

TEST_P(HashPoolTest, MoreStreamsThanLanesFromTwoLoopsMatchOpenSsl) {
  const std::jthread other([&] { other_loop.run(hash_many(pools, 1000)); });
  loop.run(hash_many(pools, 2000));
}

TEST_P(HashPoolTest, DroppedStreamsReleaseTheirBytesAndDisturbNoOther) {
  const auto bytes = std::make_shared<const std::string>(100'001, 'x');
  loop.run(hash_many(pools, 3000, bytes));
  EXPECT_EQ(bytes.use_count(), 1);
}

TEST_P(HashPoolTest, AStreamThatPausesHoldsNoOtherUp) {
  const Slice piece = Slice::of(std::string(64_KiB, 'x'));
  HashStream paused(pools.md5);
  loop.run(paused.update(piece));
  loop.run(hash_many(pools, 4000));
  EXPECT_EQ(loop.run(paused.finish()), openssl_digest(EVP_md5(), text_of(piece.bytes)));
}

// Pools with no thread, with one, and with several.
INSTANTIATE_TEST_SUITE_P(EventLoops, HashPoolTest, testing::Values(0, 1, 9), testing::PrintToStringParamName());

}  // namespace
}  // namespace cairn
