#include "base/digest/hmac.h"

#include <gtest/gtest.h>
#include <openssl/hmac.h>

#include "base/encoding.h"
#include "tests/base/digest/seeded_bytes.h"

namespace cairn {
namespace {

Sha256Digest openssl_hmac(ConstBytes key, ConstBytes message) {
  Sha256Digest digest{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), message.data(), message.size(), digest.data(), nullptr);
  return digest;
}

TEST(HmacTest, Sha256OfNothingIsTheHashThatSigV4GivesAnEmptyBody) {
  EXPECT_EQ(to_hex(text_of(sha256({}))), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
}

TEST(HmacTest, GivesTheDigestsOfRfc2202AndRfc4231) {
  const ConstBytes key = bytes_of("Jefe");
  const ConstBytes message = bytes_of("what do ya want for nothing?");
  EXPECT_EQ(to_hex(hmac_sha1(key, message)), "effcdf6ae5eb2fa2d27416d5f184df9c259a7c79");
  EXPECT_EQ(to_hex(text_of(HmacSha256(key).sign(message))),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
}

TEST(HmacTest, TakesAnEmptyKeyAndMessage) {
  EXPECT_EQ(to_hex(hmac_sha1({}, {})), "fbdb1d1b18aa6c08324b7d64b71fb76370690e1d");
  EXPECT_EQ(to_hex(text_of(HmacSha256({}).sign({}))),
            "b613679a0814d9ec772f95d778c35fc5ff1697c493715653c6c712144292c5ad");
}

TEST(HmacTest, OneSignerMatchesOpenSslForManyMessagesWhateverTheKeyLength) {
  for (const size_t key_bytes : {1, 32, 63, 64, 65, 200}) {
    const auto key = seeded_bytes(key_bytes);
    const HmacSha256 signer(key);
    for (size_t length = 1; length < 200; ++length) {
      const auto message = seeded_bytes(length, length);
      ASSERT_EQ(signer.sign(message), openssl_hmac(key, message)) << key_bytes << "-byte key, " << length << " bytes";
    }
  }
}

TEST(HmacTest, ComparisonSeesAnyDifference) {
  EXPECT_TRUE(equal_in_constant_time("", ""));
  EXPECT_TRUE(equal_in_constant_time("secret", "secret"));
  for (const char* other : {"Secret", "secreT", "secre", "secrets", ""}) {
    EXPECT_FALSE(equal_in_constant_time("secret", other)) << other;
  }
}

}  // namespace
}  // namespace cairn
