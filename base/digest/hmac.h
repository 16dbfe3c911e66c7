// The hashes that sign a request. Every request pays for the SHA-256 ones, so they neither allocate nor lock. Any
// thread may call these, and threads may share an HmacSha256.
#pragma once

#include <openssl/sha.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace cairn {

using Sha256Digest = std::array<uint8_t, 32>;

Sha256Digest sha256(ConstBytes bytes);

// HMAC-SHA-256 under one key. Keep it for as long as the key lasts: making one costs as much as a signature.
class HmacSha256 {
 public:
  explicit HmacSha256(ConstBytes key);

  Sha256Digest sign(ConstBytes message) const;

 private:
  // Each has already taken in its block of padded key.
  SHA256_CTX inner_;
  SHA256_CTX outer_;
};

// 20 raw bytes.
std::string hmac_sha1(ConstBytes key, ConstBytes message);

// The time taken reveals the lengths, but not where the two differ.
bool equal_in_constant_time(std::string_view left, std::string_view right);

}  // namespace cairn
