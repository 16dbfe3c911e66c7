#include "storage/segments/block.h"

#include <array>

#include "base/digest/crc.h"

namespace cairn::storage {
namespace {

// Numbers in blocks are little-endian.
uint32_t add_number(uint32_t crc, uint64_t number) {
  return crc32c(crc, std::bit_cast<std::array<uint8_t, sizeof number>>(number));
}

}  // namespace

BlockChecksums::BlockChecksums(StoreId store, ShardId shard, bool is_parity)
    : shard_crc_(add_number(add_number(add_number(0, std::to_underlying(store)), std::to_underlying(shard.segment)),
                            shard.index)),
      covered_bytes_(is_parity ? kPayloadBytes + sizeof(uint32_t) : kPayloadBytes) {}

void BlockChecksums::stamp(uint64_t row, uint8_t* block) const {
  const uint32_t crc = checksum(row, block);
  std::memset(block + kBlockBytes - sizeof crc, 0, sizeof crc);
  std::memcpy(block + covered_bytes_, &crc, sizeof crc);
}

bool BlockChecksums::verify(uint64_t row, const uint8_t* block) const {
  const uint32_t crc = checksum(row, block);
  return std::memcmp(block + covered_bytes_, &crc, sizeof crc) == 0;
}

bool BlockChecksums::finish_rebuilt(uint64_t row, uint8_t* block) const {
  if (covered_bytes_ > kPayloadBytes) {
    stamp(row, block);
    return true;
  }
  std::memset(block + kBlockBytes - sizeof(uint32_t), 0, sizeof(uint32_t));
  return verify(row, block);
}

// A zeroed block must never pass for one of zeros, so no checksum is 0.
uint32_t BlockChecksums::checksum(uint64_t row, const uint8_t* block) const {
  const uint32_t crc = crc32c(add_number(shard_crc_, row), {block, covered_bytes_});
  return crc == 0 ? 1 : crc;
}

}  // namespace cairn::storage
