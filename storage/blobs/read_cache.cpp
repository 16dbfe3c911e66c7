#include "storage/blobs/read_cache.h"

namespace cairn::storage {
namespace {

// A page takes at least this much of its slab, which keeps the index under an eighth of the capacity.
constexpr size_t kLeastPageBytes = 1_KiB;
constexpr size_t kCacheLineBytes = 64;

}  // namespace

ReadCache::ReadCache(uint64_t capacity_bytes) : arena_(capacity_bytes), recent_misses_(capacity_bytes / kPageBytes) {}

Slice ReadCache::find(Key key) {
  Shard& shard = shard_of(key);
  const std::scoped_lock lock(shard.mutex);
  const auto found = shard.pages.find(key);
  return found == shard.pages.end() ? Slice{} : found->second;
}

bool ReadCache::note_miss(Key key, bool is_whole_blob) {
  if (recent_misses_.empty()) return false;
  if (is_whole_blob && !has_evicted_) return true;
  const auto fingerprint = static_cast<uint32_t>(key.hash() >> 32);
  return recent_misses_[key.hash() % recent_misses_.size()].exchange(fingerprint) == fingerprint;
}

void ReadCache::insert(Key key, ConstBytes page) {
  const std::unique_lock inserting(insert_mutex_, std::try_to_lock);
  const size_t charged_bytes = round_up(std::max(page.size(), kLeastPageBytes), kCacheLineBytes);
  if (!inserting || find(key).size() > 0 || !make_room(charged_bytes)) return;

  FilledSlab& slab = slabs_.back();
  uint8_t* copy = slab.memory.get() + slab.used_bytes;
  std::memcpy(copy, page.data(), page.size());
  slab.used_bytes += charged_bytes;
  slab.keys.push_back(key);

  Shard& shard = shard_of(key);
  const std::scoped_lock lock(shard.mutex);
  shard.pages.emplace(key, Slice{slab.memory, {copy, page.size()}});
}

bool ReadCache::make_room(size_t bytes) {
  if (!slabs_.empty() && slabs_.back().used_bytes + bytes <= SlabArena::kSlabBytes) return true;
  SlabArena::Slab memory = arena_.take();
  if (!memory && arena_.fully_grown() && !slabs_.empty()) {
    evict_oldest();
    memory = arena_.take();  // null while a reader still holds part of that slab
  }
  if (!memory) return false;
  slabs_.push_back({std::move(memory)});
  return true;
}

void ReadCache::evict_oldest() {
  for (const Key key : slabs_.front().keys) {
    Shard& shard = shard_of(key);
    const std::scoped_lock lock(shard.mutex);
    shard.pages.erase(key);
  }
  slabs_.pop_front();
  has_evicted_ = true;
}

}  // namespace cairn::storage
