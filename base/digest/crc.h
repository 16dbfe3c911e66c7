// The three CRCs that S3 knows, with zlib's convention: start at 0, and pass the previous result to continue. Any
// thread may call these.
#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace cairn {

uint32_t crc32(uint32_t crc, ConstBytes bytes);
uint32_t crc32c(uint32_t crc, ConstBytes bytes);
uint64_t crc64nvme(uint64_t crc, ConstBytes bytes);

// The CRC of two runs of bytes joined, from the CRC of each. Takes time logarithmic in the length.
uint32_t crc32_combine(uint32_t first, uint32_t second, uint64_t second_length_bytes);
uint32_t crc32c_combine(uint32_t first, uint32_t second, uint64_t second_length_bytes);
uint64_t crc64nvme_combine(uint64_t first, uint64_t second, uint64_t second_length_bytes);

}  // namespace cairn
