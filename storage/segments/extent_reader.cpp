#include "storage/segments/extent_reader.h"

#include "base/async/future.h"

namespace cairn::storage {
namespace {

// Blocks are numbered in the order of their payloads: down each cell, across the stripe, then on to the next stripe.
uint64_t first_block(const record::Extent& extent) { return extent.offset() / kPayloadBytes; }
uint64_t end_block(const record::Extent& extent) { return divide_up(extent.offset() + extent.length(), kPayloadBytes); }
uint64_t block_bytes(const record::Extent& extent) { return (end_block(extent) - first_block(extent)) * kBlockBytes; }

// Moves the extent's bytes out of their blocks to `out`, which lies no later in the same buffer. Returns their end.
uint8_t* close_gaps(const record::Extent& extent, const uint8_t* block, uint8_t* out) {
  uint64_t skip = extent.offset() % kPayloadBytes;
  for (uint64_t left = extent.length(); left > 0; block += kBlockBytes, skip = 0) {
    const uint64_t count = std::min(left, kPayloadBytes - skip);
    std::memmove(out, block + skip, count);
    out += count;
    left -= count;
  }
  return out;
}

}  // namespace

std::vector<record::Extent> parts_of(const Extents& extents, uint64_t offset, uint64_t length) {
  std::vector<record::Extent> parts;
  for (auto extent = extents.begin(); extent != extents.end() && length > 0; ++extent) {
    const uint64_t skip = std::min(offset, extent->length());
    offset -= skip;
    if (skip == extent->length()) continue;
    record::Extent& part = parts.emplace_back(*extent);
    part.set_offset(extent->offset() + skip);
    part.set_length(std::min(length, extent->length() - skip));
    length -= part.length();
  }
  return parts;
}

Task<Result<Slice>> ExtentReader::read(std::span<const record::Extent> extents, Budget& budget) {
  uint64_t total_bytes = 0;
  for (const record::Extent& extent : extents) total_bytes += block_bytes(extent);
  const Buffer buffer = CAIRN_TRY(co_await budget.allocate(total_bytes));

  std::vector<Task<Result<void>>> reads;
  MutableBytes rest = buffer.bytes();
  for (const record::Extent& extent : extents) {
    reads.push_back(read_blocks(extent, rest.first(block_bytes(extent))));
    rest = rest.subspan(block_bytes(extent));
  }
  CAIRN_TRY(co_await all_succeed(std::move(reads)));

  const uint8_t* blocks = buffer.bytes().data();
  uint8_t* end = buffer.bytes().data();
  for (const record::Extent& extent : extents) {
    end = close_gaps(extent, blocks, end);
    blocks += block_bytes(extent);
  }
  co_return buffer.slice(0, end - buffer.bytes().data());
}

Task<Result<void>> ExtentReader::read_blocks(const record::Extent& extent, MutableBytes blocks) {
  const SegmentLayout layout = CAIRN_TRY(co_await segments_.find(SegmentId{extent.segment()}));
  const uint64_t height = extent.cell_blocks();
  std::vector<Task<Result<void>>> reads;
  for (uint64_t block = first_block(extent); !blocks.empty();) {
    const uint64_t cell = block / height;
    const auto shard = static_cast<int>(cell % layout.code.data_shards);
    const uint64_t row = extent.first_row() + cell / layout.code.data_shards * height + block % height;
    const uint64_t count = std::min(height - block % height, blocks.size() / kBlockBytes);
    reads.push_back(shards_.read(layout, shard, row, blocks.first(count * kBlockBytes)));
    blocks = blocks.subspan(count * kBlockBytes);
    block += count;
  }
  co_return co_await all_succeed(std::move(reads));
}

}  // namespace cairn::storage
