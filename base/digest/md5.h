// MD5, which S3 uses for ETags. Any thread may call these.
#pragma once

#include "base/digest/block_hash.h"

namespace cairn {

void md5_compress(std::span<const HashLane> lanes, size_t blocks);

inline constexpr BlockHash kMd5{{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}, 4, std::endian::little, md5_compress};

// 16 raw bytes.
std::string md5(ConstBytes bytes);

}  // namespace cairn
