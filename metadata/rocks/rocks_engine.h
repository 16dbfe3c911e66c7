// Copies of the metadata as RocksDB databases.
#pragma once

#include <filesystem>
#include <memory>

#include "metadata/mirror/engine.h"

namespace rocksdb {
class FileSystem;
}

namespace cairn::metadata {

// What the copies of one process share: the block cache and the threads for reads. Safe to use from any event loop.
class RocksEngines {
 public:
  explicit RocksEngines(uint64_t block_cache_bytes);
  RocksEngines(uint64_t block_cache_bytes, const std::shared_ptr<rocksdb::FileSystem>& files);
  ~RocksEngines();

  // Keeps the contract of Site::open_copy. The engine must not outlive this.
  Task<Result<std::shared_ptr<Engine>>> open(std::filesystem::path folder, OpenMode mode);

 private:
  struct Shared;
  std::unique_ptr<Shared> shared_;
};

}  // namespace cairn::metadata
