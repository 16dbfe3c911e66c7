// The unit that is checksummed, and read. See docs/formats.md.
#pragma once

#include "base/buffer.h"
#include "base/ids.h"
#include "storage/drive.h"

namespace cairn::storage {

inline constexpr uint32_t kSegmentFormat = 1;

// A data block is its payload, a CRC32C of its address and payload, and four zeros. A parity block is the coding of
// its row's payloads and CRCs, then a CRC32C of its own. So a rebuilt data block can be verified like any other.
inline constexpr size_t kBlockBytes = kIoAlignment;
inline constexpr size_t kPayloadBytes = kBlockBytes - 2 * sizeof(uint32_t);

// Stamps and verifies the blocks of one shard. A block verifies only at the address for which it was written.
class BlockChecksums {
 public:
  BlockChecksums(StoreId store, ShardId shard, bool is_parity);

  void stamp(uint64_t row, uint8_t* block) const;
  bool verify(uint64_t row, const uint8_t* block) const;

  // Makes a block that was decoded from others what it was when first written. False if it is not: a data block's
  // checksum is decoded with it.
  bool finish_rebuilt(uint64_t row, uint8_t* block) const;

 private:
  uint32_t checksum(uint64_t row, const uint8_t* block) const;

  uint32_t shard_crc_;
  size_t covered_bytes_;
};

}  // namespace cairn::storage
