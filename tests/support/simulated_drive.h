// A drive in memory that keeps the contract of storage::Drive, and promises nothing beyond it.
#pragma once

#include <set>

#include "storage/drive.h"
#include "tests/support/device.h"
#include "tests/support/shard_file.h"

namespace cairn::test {

class SimulatedDrive final : public storage::Drive {
 public:
  using ShardId = storage::ShardId;
  using Files = std::map<ShardId, std::shared_ptr<ShardFile>>;

  explicit SimulatedDrive(Device& device) : device_(device) {}

  DriveId id() const override { return device_.id; }
  std::string name() const override { return device_.name; }
  placement::DriveLoad load() const override;
  Task<Result<void>> check_room(uint64_t bytes, bool use_reserve) override;
  Task<Result<void>> create(ShardId shard, Plan plan) override;
  Task<Result<void>> write(ShardId shard, uint64_t offset_bytes, ConstBytes blocks, storage::Flush flush) override;
  Task<Result<uint64_t>> prepare(ShardId shard, uint64_t offset_bytes) override;
  Task<Result<void>> flush(ShardId shard) override;
  Task<Result<void>> read(ShardId shard, uint64_t offset_bytes, MutableBytes blocks) override;
  Task<Result<uint64_t>> size_bytes(ShardId shard) override;
  Task<Result<void>> remove(ShardId shard) override;
  Task<Result<std::vector<ShardId>>> list() override;

  // Counts down the time for which a failed write leaves the drive unusable.
  void refresh();
  void forget_doubt() { refreshes_in_doubt_ = 0; }

  // Keeps, drops or tears each write that was not flushed, and keeps or undoes each such creation and removal.
  void lose_power();
  void erase_everything();

  const Files& files() const { return files_; }
  uint64_t read_bytes() const { return read_bytes_; }

 private:
  Task<Result<std::shared_ptr<ShardFile>>> reach(ShardId shard);
  Task<Result<void>> acknowledge_write();
  Result<void> check_space(bool use_reserve) const;
  Result<void> doubting(Result<void> outcome);

  Device& device_;
  Files files_;
  std::set<ShardId> unsynced_creations_;
  Files unsynced_removals_;
  int refreshes_in_doubt_ = 0;
  uint64_t read_bytes_ = 0;
};

}  // namespace cairn::test
