#include "storage/segments/layout.h"

namespace cairn::storage {

Result<SegmentLayout> SegmentLayout::of(StoreId store, SegmentId id, const record::Segment& segment, const Tier& tier) {
  const erasure::Code code{static_cast<int>(segment.data_shards()), static_cast<int>(segment.parity_shards())};
  if (segment.format() != kSegmentFormat || segment.matrix() != std::to_underlying(erasure::Matrix::isal_cauchy) ||
      !code.is_valid() || segment.drives_size() != code.shards()) {
    return fail(Errc::corrupt, "segment {:x} is in a format that this release does not know", std::to_underlying(id));
  }
  SegmentLayout layout{store, id, code};
  for (const uint64_t drive : segment.drives()) layout.drives.push_back(tier.find(DriveId{drive}));
  return layout;
}

}  // namespace cairn::storage
