#include "storage/segments/band.h"

#include <algorithm>

#include "base/async/future.h"
#include "erasure/coder.h"

namespace cairn::storage {

void Band::place(int shard, MutableBytes blocks) {
  starts_[shard] = blocks.data();
  placed_ |= mask_of(shard);
}

void Band::place_others(MutableBytes space) {
  for (const int shard : shards_in(layout_.all_shards() & ~placed_)) {
    place(shard, space.first(run_bytes()));
    space = space.subspan(run_bytes());
  }
}

Task<> Band::load(ShardMask shards) {
  std::vector<Task<Result<void>>> loads;
  for (const int shard : shards_in(shards)) {
    if (layout_.drives[shard] != nullptr) loads.push_back(load_one(shard));
  }
  tried_ |= shards;
  std::ignore = co_await all_succeed(std::move(loads));  // each drive reports its own failure
}

Task<Result<void>> Band::load_one(int shard) {
  Drive& drive = *layout_.drives[shard];
  const Instant began = now();
  drive.timing.began();
  under_way_ |= mask_of(shard);
  const Result<void> read = co_await drive.read(layout_.shard(shard), first_row_ * kBlockBytes, blocks(shard));
  under_way_ &= ~mask_of(shard);
  drive.timing.finished(began, now());

  const BlockChecksums checksums = layout_.checksums(shard);
  for (size_t row = 0; row < rows(); ++row) {
    const bool sound = read && checksums.verify(first_row_ + row, starts_[shard] + row * kBlockBytes);
    (sound ? sound_[row] : faulty_) |= mask_of(shard);
  }
  co_return read;
}

Task<> Band::load_enough_for(ShardMask wanted, ShardMask last_resort) {
  while (const int lacking = most_lacking(wanted)) {
    ShardMask next = 0;
    for (const ShardMask among : {wanted & ~last_resort, ~last_resort, last_resort}) {
      for (const int shard : shards_in(among & layout_.all_shards() & ~tried_)) {
        if (layout_.drives[shard] != nullptr && std::popcount(next) < lacking) next |= mask_of(shard);
      }
    }
    if (next == 0) co_return;
    co_await load(next);
  }
}

int Band::most_lacking(ShardMask wanted) const {
  int lacking = 0;
  for (const ShardMask sound : sound_) {
    if ((wanted & ~sound) != 0) lacking = std::max(lacking, layout_.code.data_shards - std::popcount(sound));
  }
  return lacking;
}

// Rows with the same survivors are decoded together.
void Band::rebuild(ShardMask wanted) {
  for (size_t begin = 0, end = 0; begin < rows(); begin = end) {
    const ShardMask sources = sound_[begin];
    while (end < rows() && sound_[end] == sources) ++end;
    if (std::popcount(sources) < layout_.code.data_shards) continue;
    for (const int shard : shards_in(wanted & ~sources)) rebuild_rows(shard, begin, end, sources);
  }
}

void Band::rebuild_rows(int shard, size_t begin, size_t end, ShardMask sources) {
  std::vector<erasure::Coder::Source> from;
  for (const int source : shards_in(sources)) from.push_back({source, starts_[source] + begin * kBlockBytes});
  from.resize(layout_.code.data_shards);
  erasure::Coder::of(layout_.code)
      .rebuild(from, shard, blocks(shard).subspan(begin * kBlockBytes, (end - begin) * kBlockBytes));

  const BlockChecksums checksums = layout_.checksums(shard);
  for (size_t row = begin; row < end; ++row) {
    if (checksums.finish_rebuilt(first_row_ + row, starts_[shard] + row * kBlockBytes)) sound_[row] |= mask_of(shard);
  }
}

ShardMask Band::incomplete(ShardMask shards) const {
  ShardMask everywhere = shards;
  for (const ShardMask sound : sound_) everywhere &= sound;
  return shards & ~everywhere;
}

}  // namespace cairn::storage
