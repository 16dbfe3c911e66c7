// A disk as one server knows it, under the id that it had when the server found it. Once the disk has been replaced,
// every call fails, as it would on a real drive that has gone.
#pragma once

#include "tests/support/machine.h"

namespace cairn::test {

class Attachment final : public storage::Drive, public metadata::Site {
 public:
  using ShardId = storage::ShardId;

  explicit Attachment(Disk& disk) : disk_(disk), id_(disk.device.id) {}

  DriveId id() const override { return id_; }
  DriveId drive() const override { return id_; }
  std::string name() const override { return disk_.device.name; }
  placement::DriveLoad load() const override { return has_gone() ? placement::DriveLoad{} : disk_.drive.load(); }

  Task<Result<void>> check_room(uint64_t bytes, bool use_reserve) override {
    return guard(disk_.drive.check_room(bytes, use_reserve));
  }
  Task<Result<void>> create(ShardId shard, Plan plan) override { return guard(disk_.drive.create(shard, plan)); }
  Task<Result<void>> write(ShardId shard, uint64_t offset_bytes, ConstBytes blocks, storage::Flush flush) override {
    return guard(disk_.drive.write(shard, offset_bytes, blocks, flush));
  }
  Task<Result<uint64_t>> prepare(ShardId shard, uint64_t offset_bytes) override {
    return guard(disk_.drive.prepare(shard, offset_bytes));
  }
  Task<Result<void>> flush(ShardId shard) override { return guard(disk_.drive.flush(shard)); }
  Task<Result<void>> read(ShardId shard, uint64_t offset_bytes, MutableBytes blocks) override {
    return guard(disk_.drive.read(shard, offset_bytes, blocks));
  }
  Task<Result<uint64_t>> size_bytes(ShardId shard) override { return guard(disk_.drive.size_bytes(shard)); }
  Task<Result<void>> remove(ShardId shard) override { return guard(disk_.drive.remove(shard)); }
  Task<Result<std::vector<ShardId>>> list() override { return guard(disk_.drive.list()); }

  Task<Result<std::shared_ptr<metadata::Engine>>> open_copy(uint64_t number, metadata::OpenMode mode) override {
    return guard(disk_.site.open_copy(number, mode));
  }
  Task<Result<void>> remove_copies_except(std::optional<uint64_t> number) override {
    return guard(disk_.site.remove_copies_except(number));
  }
  Task<Result<void>> write_label(const metadata::record::Membership& membership) override {
    return guard(disk_.site.write_label(membership));
  }

 private:
  bool has_gone() const { return disk_.device.id != id_; }

  template <class T>
  Task<Result<T>> guard(Task<Result<T>> call) {
    if (has_gone()) co_return fail(Errc::io, "{} has gone", name());
    co_return co_await call;
  }

  Disk& disk_;
  DriveId id_;
};

}  // namespace cairn::test
