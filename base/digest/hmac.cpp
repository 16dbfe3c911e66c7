#include "base/digest/hmac.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <algorithm>

#include "base/check.h"

namespace cairn {
namespace {

// RFC 2104.
constexpr uint8_t kInnerPad = 0x36;
constexpr uint8_t kOuterPad = 0x5c;

SHA256_CTX start() {
  SHA256_CTX context;
  SHA256_Init(&context);
  return context;
}

Sha256Digest finish(SHA256_CTX context, ConstBytes rest) {
  Sha256Digest digest;
  SHA256_Update(&context, rest.data(), rest.size());
  SHA256_Final(digest.data(), &context);
  return digest;
}

SHA256_CTX start_with_key(ConstBytes key, uint8_t pad) {
  std::array<uint8_t, SHA256_CBLOCK> block{};
  if (key.size() > block.size()) {
    std::ranges::copy(sha256(key), block.begin());
  } else {
    std::ranges::copy(key, block.begin());
  }
  for (uint8_t& byte : block) byte ^= pad;

  SHA256_CTX context = start();
  SHA256_Update(&context, block.data(), block.size());
  return context;
}

}  // namespace

Sha256Digest sha256(ConstBytes bytes) { return finish(start(), bytes); }

HmacSha256::HmacSha256(ConstBytes key)
    : inner_(start_with_key(key, kInnerPad)), outer_(start_with_key(key, kOuterPad)) {}

Sha256Digest HmacSha256::sign(ConstBytes message) const { return finish(outer_, finish(inner_, message)); }

std::string hmac_sha1(ConstBytes key, ConstBytes message) {
  if (key.empty()) key = bytes_of("");  // OpenSSL takes a null pointer for no key at all
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  CAIRN_CHECK(HMAC(EVP_sha1(), key.data(), static_cast<int>(key.size()), message.data(), message.size(),
                   mutable_bytes_of(digest).data(), nullptr) != nullptr);
  return digest;
}

bool equal_in_constant_time(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

}  // namespace cairn
