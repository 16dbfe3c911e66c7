#include "metadata/mirror/row_cache.h"

#include "base/bytes.h"

namespace cairn::metadata {
namespace {

// The table's slot at its usual load, and the allocator's rounding.
constexpr uint64_t kOverheadBytes = 160;

}  // namespace

std::optional<Row> RowCache::find(std::string_view key) {
  Shard& shard = shard_of(key);
  const std::scoped_lock lock(shard.mutex);
  if (const auto found = shard.young.find(key); found != shard.young.end()) return found->second;
  const auto found = shard.old.find(key);
  if (found == shard.old.end()) return std::nullopt;
  Row row = found->second;
  add(shard, key, row);
  return row;
}

void RowCache::fill(std::string_view key, const Row& row, uint64_t ticket) {
  Shard& shard = shard_of(key);
  const std::scoped_lock lock(shard.mutex);
  if (ticket % 2 == 0 && ticket == phase_.load()) add(shard, key, row);
}

void RowCache::publish_around(std::span<const Change> changes, const std::function<void()>& publish) {
  ++phase_;
  for (const Change& change : changes) {
    Shard& shard = shard_of(change.key);
    const std::scoped_lock lock(shard.mutex);
    shard.young.erase(change.key);
    shard.old.erase(change.key);
  }
  publish();
  ++phase_;
}

RowCache::Shard& RowCache::shard_of(std::string_view key) { return shards_[mix_bits(Hash()(key)) % kShards]; }

void RowCache::add(Shard& shard, std::string_view key, const Row& row) const {
  const uint64_t bytes = key.size() + row.value.size() + kOverheadBytes;
  if (bytes > generation_bytes_) return;
  if (shard.young_bytes + bytes > generation_bytes_) {
    shard.old.swap(shard.young);
    shard.young.clear();
    shard.young_bytes = 0;
  }
  if (shard.young.emplace(key, row).second) shard.young_bytes += bytes;
}

}  // namespace cairn::metadata
