// SHA-256 of many streams at once: over plain HTTP, AWS's SDKs sign every byte that they upload with it. Any thread may
// call these.
#pragma once

#include "base/digest/block_hash.h"

namespace cairn {

void sha256_compress(std::span<const HashLane> lanes, size_t blocks);

// If not, lanes take their turns in OpenSSL.
bool sha256_has_vector_lanes();

inline constexpr BlockHash kSha256{
    {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19},
    8,
    std::endian::big,
    sha256_compress};

}  // namespace cairn
