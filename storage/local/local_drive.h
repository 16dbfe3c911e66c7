// Shard files in a folder of this machine, read and written with direct I/O.
#pragma once

#include <atomic>
#include <filesystem>
#include <set>

#include "base/log.h"
#include "base/metrics.h"
#include "storage/local/file_io.h"
#include "storage/local/open_files.h"

namespace cairn::storage {

class LocalDrive final : public Drive {
 public:
  struct Options {
    IoMethod io_method;
    size_t max_open_files = 256;
    bool read_only = false;
  };

  LocalDrive(DriveId id, std::filesystem::path folder, Options options, Metrics& metrics);

  // Brings `load` up to date. Call it before the first use, and then about once a second.
  Task<Result<void>> refresh();

  // While it is detached every call fails, and it holds no file open.
  void set_attached(bool attached);

  DriveId id() const override { return id_; }
  std::string name() const override { return folder_.string(); }
  placement::DriveLoad load() const override;
  Task<Result<void>> check_room(uint64_t bytes, bool use_reserve) override;
  Task<Result<void>> create(ShardId shard, Plan plan) override;
  Task<Result<void>> write(ShardId shard, uint64_t offset_bytes, ConstBytes blocks, Flush flush) override;
  Task<Result<uint64_t>> prepare(ShardId shard, uint64_t offset_bytes) override;
  Task<Result<void>> flush(ShardId shard) override;
  Task<Result<void>> read(ShardId shard, uint64_t offset_bytes, MutableBytes blocks) override;
  Task<Result<uint64_t>> size_bytes(ShardId shard) override;
  Task<Result<void>> remove(ShardId shard) override;
  void reopen(ShardId shard) override { files_.remove(shard); }
  Task<Result<std::vector<ShardId>>> list() override;

 private:
  using SharedFile = std::shared_ptr<const File>;

  std::filesystem::path path_of(ShardId shard) const;
  Task<Result<void>> perform(ShardId shard, FileCall call);
  Result<void> check_access(bool is_write) const;
  Result<void> noted(Result<void> outcome, bool is_write);

  // These block.
  Result<void> measure();
  Result<void> check_room_now(uint64_t bytes, bool use_reserve);
  Result<std::vector<ShardId>> list_now() const;
  Result<void> create_now(ShardId shard, Plan plan);
  Result<SharedFile> open_now(ShardId shard, int flags);
  Result<void> remove_now(ShardId shard);

  DriveId id_;
  std::filesystem::path folder_;
  Options options_;
  OpenFiles files_;
  std::mutex names_mutex_;  // keeps a file from being opened between its removal from files_ and from the folder
  std::set<std::filesystem::path> durable_folders_;  // under names_mutex_
  std::atomic<uint64_t> capacity_bytes_ = 0;
  std::atomic<uint64_t> free_bytes_ = 0;
  std::atomic<uint32_t> queue_depth_ = 0;
  std::atomic<bool> attached_ = true;
  std::atomic<int> refreshes_in_doubt_ = 0;
  log::Throttle error_throttle_;
  prometheus::Counter& read_bytes_;
  prometheus::Counter& written_bytes_;
  prometheus::Counter& errors_;
  prometheus::Gauge& free_bytes_gauge_;
  ThreadPool threads_;
};

}  // namespace cairn::storage
