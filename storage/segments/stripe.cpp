#include "storage/segments/stripe.h"

#include <algorithm>

#include "erasure/coder.h"

namespace cairn::storage {
namespace {

// This many rows are copied, checksummed and coded while they are in the core's cache.
constexpr uint64_t kRowsAtOnce = 8;

// A place in the concatenation of some pieces, which zeros follow without end.
class Cursor {
 public:
  Cursor(std::span<const Slice> pieces, uint64_t offset_bytes) : pieces_(pieces), offset_bytes_(offset_bytes) {}

  void copy_payload(uint8_t* block) {
    size_t filled = 0;
    while (filled < kPayloadBytes && !pieces_.empty()) {
      const ConstBytes piece = pieces_.front().bytes;
      if (offset_bytes_ >= piece.size()) {
        offset_bytes_ -= piece.size();
        pieces_ = pieces_.subspan(1);
        continue;
      }
      const size_t count = std::min(kPayloadBytes - filled, piece.size() - offset_bytes_);
      std::memcpy(block + filled, &piece[offset_bytes_], count);
      filled += count;
      offset_bytes_ += count;
    }
    std::memset(block + filled, 0, kPayloadBytes - filled);
  }

 private:
  std::span<const Slice> pieces_;
  uint64_t offset_bytes_;
};

}  // namespace

void encode_stripe(const SegmentLayout& layout, uint64_t first_row, std::span<const Slice> pieces, MutableBytes cells) {
  const int data_shards = layout.code.data_shards;
  const uint64_t cell_blocks = cells.size() / layout.code.shards() / kBlockBytes;
  const erasure::Coder& coder = erasure::Coder::of(layout.code);
  std::vector<Cursor> cursors;
  std::vector<BlockChecksums> checksums;
  for (int shard = 0; shard < layout.code.shards(); ++shard) {
    if (shard < data_shards) cursors.emplace_back(pieces, shard * cell_blocks * kPayloadBytes);
    checksums.push_back(layout.checksums(shard));
  }

  std::array<uint8_t*, erasure::kMaxShards> starts{};
  for (uint64_t row = 0; row < cell_blocks; row += kRowsAtOnce) {
    const uint64_t rows = std::min(kRowsAtOnce, cell_blocks - row);
    for (int shard = 0; shard < layout.code.shards(); ++shard) {
      starts[shard] = &cells[(shard * cell_blocks + row) * kBlockBytes];
    }
    for (int shard = 0; shard < layout.code.shards(); ++shard) {
      if (shard == data_shards) {
        coder.encode(std::span(starts).first(data_shards),
                     std::span(starts).subspan(data_shards, layout.code.parity_shards), rows * kBlockBytes);
      }
      for (uint64_t i = 0; i < rows; ++i) {
        uint8_t* block = starts[shard] + i * kBlockBytes;
        if (shard < data_shards) cursors[shard].copy_payload(block);
        checksums[shard].stamp(first_row + row + i, block);
      }
    }
  }
}

}  // namespace cairn::storage
