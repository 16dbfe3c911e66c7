#include "storage/segments/layout.h"

namespace cairn::storage {

Result<SegmentLayout> SegmentLayout::of(StoreId store, SegmentId id, const record::Segment& segment, const Tier& tier) {
  const erasure::Code code{static_cast<int>(segment.data_shards()), static_cast<int>(segment.parity_shards())};
  if (segment.format() != kSegmentFormat || segment.matrix() != std::to_underlying(erasure::Matrix::isal_cauchy) ||
      !code.is_valid() || segment.drives_size() != code.shards()) {
    return fail(Errc::corrupt, "segment {} is in a format that this release does not know", name_of(id));
  }
  SegmentLayout layout{store, id, code};
  const auto view = tier.view();
  for (const uint64_t drive : segment.drives()) layout.drives.push_back(view->find(DriveId{drive}));
  return layout;
}

ShardMask SegmentLayout::missing_shards() const {
  ShardMask missing = 0;
  for (int shard = 0; shard < code.shards(); ++shard) missing |= drives[shard] == nullptr ? mask_of(shard) : 0;
  return missing;
}

}  // namespace cairn::storage
