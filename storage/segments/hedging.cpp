#include "storage/segments/hedging.h"

#include <algorithm>

namespace cairn::storage {
namespace {

template <class Predicate>
ShardMask present_where(const SegmentLayout& layout, ShardMask among, Predicate holds) {
  ShardMask found = 0;
  for (const int shard : shards_in(among & layout.all_shards())) {
    if (layout.drives[shard] != nullptr && holds(layout.drives[shard]->timing)) found |= mask_of(shard);
  }
  return found;
}

}  // namespace

ShardMask shards_to_avoid(const SegmentLayout& layout, ShardMask wanted, Instant now) {
  const ShardMask avoided =
      present_where(layout, wanted, [&](ReadTiming& timing) { return timing.should_be_avoided(now); });
  if (avoided == 0) return 0;
  const ShardMask brisk = present_where(layout, ~avoided, [](const ReadTiming& timing) { return !timing.lags(); });
  return std::popcount(brisk) >= layout.code.data_shards ? avoided : 0;
}

Duration allowance_for(const SegmentLayout& layout, ShardMask shards) {
  boost::container::small_vector<Duration, 12> all;
  Duration own{};
  for (int shard = 0; shard < layout.code.shards(); ++shard) {
    if (layout.drives[shard] == nullptr) continue;
    all.push_back(layout.drives[shard]->timing.allowance());
    if ((shards & mask_of(shard)) != 0) own = std::max(own, all.back());
  }
  if (all.empty()) return std::chrono::seconds(1);
  const auto median = all.begin() + static_cast<ptrdiff_t>((all.size() - 1) / 2);
  std::nth_element(all.begin(), median, all.end());
  return std::clamp(own, *median, 2 * *median);
}

bool others_kept_up(const SegmentLayout& layout, ShardMask waited_for, Instant began) {
  const auto kept_up = [&](const ReadTiming& timing) { return timing.has_kept_up_with(began); };
  return std::popcount(present_where(layout, ~waited_for, kept_up)) >= layout.code.data_shards;
}

void note_punctuality(const SegmentLayout& layout, ShardMask asked, ShardMask overdue) {
  for (const int shard : shards_in(overdue)) layout.drives[shard]->timing.note_overdue();
  for (const int shard : shards_in(asked & ~overdue & ~layout.missing_shards()))
    layout.drives[shard]->timing.note_in_time();
}

ShardMask lagging_shards(const SegmentLayout& layout) {
  return present_where(layout, layout.all_shards(), [](const ReadTiming& timing) { return timing.lags(); });
}

}  // namespace cairn::storage
