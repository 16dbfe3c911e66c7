// The shard files of one drive that were used last, kept open. Safe to use from any thread.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "base/file.h"
#include "storage/drive.h"

namespace cairn::storage {

class OpenFiles {
 public:
  explicit OpenFiles(size_t capacity) : capacity_(capacity) {}

  // Null if it is not open.
  std::shared_ptr<const File> find(ShardId shard);

  // A file closes when it has left here and its last user is done.
  void add(ShardId shard, std::shared_ptr<const File> file);
  void remove(ShardId shard);
  void clear();

 private:
  using Entry = std::pair<ShardId, std::shared_ptr<const File>>;

  size_t capacity_;
  std::mutex mutex_;
  std::list<Entry> by_use_;  // latest first
  std::map<ShardId, std::list<Entry>::iterator> by_shard_;
};

}  // namespace cairn::storage
