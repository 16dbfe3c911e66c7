#include "base/digest/crc.h"

#include <isa-l/crc.h>

#include <algorithm>

#include "base/digest/cpu_features.h"
#include "base/digest/crc64_kernels.h"
#include "base/digest/crc_field.h"

namespace cairn {

uint32_t crc32(uint32_t crc, ConstBytes bytes) {
  crc = crc32_gzip_refl(crc, bytes.data(), bytes.size());
  clear_upper_vector_halves();
  return crc;
}

uint32_t crc32c(uint32_t crc, ConstBytes bytes) {
  // This routine, unlike the one above, leaves the inversions to its caller and takes its length as an int.
  while (!bytes.empty()) {
    const size_t piece_bytes = std::min<size_t>(bytes.size(), 1_GiB);
    crc = ~crc32_iscsi(const_cast<uint8_t*>(bytes.data()), static_cast<int>(piece_bytes), ~crc);
    bytes = bytes.subspan(piece_bytes);
  }
  clear_upper_vector_halves();
  return crc;
}

uint64_t crc64nvme(uint64_t crc, ConstBytes bytes) {
  static const auto update = std::ranges::find_if(crc64_kernels(), cpu_has, &Crc64Kernel::needs)->update;
  return ~update(~crc, bytes);
}

// A CRC is linear but for its two inversions, and those cancel where the runs meet.

uint32_t crc32_combine(uint32_t first, uint32_t second, uint64_t second_length_bytes) {
  return kCrc32Field.shift_bytes(first, second_length_bytes) ^ second;
}

uint32_t crc32c_combine(uint32_t first, uint32_t second, uint64_t second_length_bytes) {
  return kCrc32cField.shift_bytes(first, second_length_bytes) ^ second;
}

uint64_t crc64nvme_combine(uint64_t first, uint64_t second, uint64_t second_length_bytes) {
  return kCrc64NvmeField.shift_bytes(first, second_length_bytes) ^ second;
}

}  // namespace cairn
