#include "storage/local/open_files.h"

namespace cairn::storage {

std::shared_ptr<const File> OpenFiles::find(ShardId shard) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_shard_.find(shard);
  if (found == by_shard_.end()) return nullptr;
  by_use_.splice(by_use_.begin(), by_use_, found->second);
  return found->second->second;
}

void OpenFiles::add(ShardId shard, std::shared_ptr<const File> file) {
  std::list<Entry> leaving;  // closed after the lock is released
  const std::scoped_lock lock(mutex_);
  if (by_shard_.contains(shard)) return;
  by_use_.emplace_front(shard, std::move(file));
  by_shard_.emplace(shard, by_use_.begin());
  if (by_use_.size() <= capacity_) return;
  by_shard_.erase(by_use_.back().first);
  leaving.splice(leaving.end(), by_use_, std::prev(by_use_.end()));
}

void OpenFiles::clear() {
  std::list<Entry> leaving;
  const std::scoped_lock lock(mutex_);
  by_shard_.clear();
  leaving.swap(by_use_);
}

void OpenFiles::remove(ShardId shard) {
  std::list<Entry> leaving;
  const std::scoped_lock lock(mutex_);
  if (const auto found = by_shard_.extract(shard)) leaving.splice(leaving.end(), by_use_, found.mapped());
}

}  // namespace cairn::storage
