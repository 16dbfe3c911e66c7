// Turns bytes into one stripe: k cells of data blocks, filled one after another, and m cells of parity.
#pragma once

#include "storage/segments/layout.h"

namespace cairn::storage {

// The height of the lowest stripe that holds `bytes`.
inline uint64_t cell_blocks_for(uint64_t bytes, erasure::Code code) {
  return divide_up(bytes, code.data_shards * kPayloadBytes);
}

// Fills `cells`, which is the k+m cells end to end, from the concatenation of `pieces`, padded with zeros.
void encode_stripe(const SegmentLayout& layout, uint64_t first_row, std::span<const Slice> pieces, MutableBytes cells);

}  // namespace cairn::storage
