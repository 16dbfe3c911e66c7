#include "tests/support/simulated_drive.h"

#include "base/check.h"

namespace cairn::test {
namespace {

constexpr int kRefreshesInDoubt = 5;

void check_aligned(uint64_t offset_bytes, ConstBytes blocks) {
  CAIRN_CHECK((offset_bytes | blocks.size() | reinterpret_cast<uintptr_t>(blocks.data())) % kIoAlignment == 0);
}

}  // namespace

placement::DriveLoad SimulatedDrive::load() const {
  const bool is_full = device_.faults.space != Faults::Space::plenty;
  return {
      .usable = refreshes_in_doubt_ == 0, .free_bytes = is_full ? 64_MiB : 64_GiB, .queue_depth = device_.queue_depth};
}

Task<Result<void>> SimulatedDrive::check_room(uint64_t /*bytes*/, bool use_reserve) {
  co_return check_space(use_reserve);
}

Task<Result<std::vector<storage::ShardId>>> SimulatedDrive::list() {
  CAIRN_TRY(co_await device_.travel());
  std::vector<ShardId> shards;
  shards.reserve(files_.size());
  for (const auto& [shard, file] : files_) shards.push_back(shard);
  co_return shards;
}

Task<Result<void>> SimulatedDrive::create(ShardId shard, Plan plan) {
  CAIRN_TRY(doubting(co_await device_.travel()));
  CAIRN_TRY(check_space(plan.use_reserve));
  if (const auto [file, is_new] = files_.emplace(shard, std::make_shared<ShardFile>()); is_new) {
    if (plan.allocate) file->second->fill_with_zeros(0, plan.expected_bytes);
    unsynced_creations_.insert(shard);
  }

  CAIRN_TRY(co_await acknowledge_write());
  unsynced_creations_.erase(shard);
  unsynced_removals_.erase(shard);
  co_return {};
}

Task<Result<void>> SimulatedDrive::write(ShardId shard, uint64_t offset_bytes, ConstBytes blocks,
                                         storage::Flush flush) {
  check_aligned(offset_bytes, blocks);
  const auto file = co_await reach(shard);
  if (!file) co_return doubting(std::unexpected(file.error()));
  CAIRN_TRY(check_space(/*use_reserve=*/true));
  if (device_.random.chance(device_.faults.misdirected_writes)) {
    device_.random.pick(files_).second->overwrite_anywhere(blocks, device_.random);
    co_return co_await acknowledge_write();
  }
  (*file)->write(offset_bytes, blocks);

  const Result<void> outcome = co_await acknowledge_write();
  if (!outcome) {
    (*file)->leave_to_chance({offset_bytes}, device_.random);
  } else if (flush == storage::Flush::now) {
    (*file)->make_durable({offset_bytes});
  } else {
    (*file)->note_return(offset_bytes);
  }
  co_return outcome;
}

Task<Result<uint64_t>> SimulatedDrive::prepare(ShardId shard, uint64_t offset_bytes) {
  const auto file = co_await reach(shard);
  if (!file) co_return std::unexpected(doubting(std::unexpected(file.error())).error());
  CAIRN_TRY(check_space(/*use_reserve=*/true));
  (*file)->fill_with_zeros(offset_bytes, zeros_to_write_ahead().size());
  CAIRN_TRY(co_await acknowledge_write());
  co_return offset_bytes + zeros_to_write_ahead().size();
}

// As on Linux, a flush that fails forgets the writes, and a second one succeeds without them.
Task<Result<void>> SimulatedDrive::flush(ShardId shard) {
  const auto file = co_await reach(shard);
  if (!file) co_return doubting(std::unexpected(file.error()));
  const ShardFile::Writes covered = (*file)->returned_unflushed();
  const Result<void> outcome = co_await acknowledge_write();
  if (outcome) {
    (*file)->make_durable(covered);
  } else {
    (*file)->leave_to_chance(covered, device_.random);
  }
  co_return outcome;
}

Task<Result<void>> SimulatedDrive::read(ShardId shard, uint64_t offset_bytes, MutableBytes blocks) {
  check_aligned(offset_bytes, blocks);
  read_bytes_ += blocks.size();
  const auto file = CAIRN_TRY(co_await reach(shard));
  CAIRN_TRY(device_.fail_by_chance(device_.faults.read_errors));
  if (offset_bytes + blocks.size() > file->size_bytes()) co_return fail(Errc::corrupt, "a shard is too short");
  file->read(offset_bytes, blocks);
  co_return co_await device_.travel();
}

Task<Result<uint64_t>> SimulatedDrive::size_bytes(ShardId shard) {
  co_return CAIRN_TRY(co_await reach(shard))->size_bytes();
}

Task<Result<void>> SimulatedDrive::remove(ShardId shard) {
  CAIRN_TRY(co_await device_.travel());
  unsynced_removals_.insert(files_.extract(shard));
  CAIRN_TRY(co_await device_.travel());
  CAIRN_TRY(device_.fail_by_chance(device_.faults.write_errors));
  unsynced_removals_.erase(shard);
  co_return {};
}

void SimulatedDrive::refresh() {
  refreshes_in_doubt_ = device_.faults.offline ? kRefreshesInDoubt : std::max(refreshes_in_doubt_ - 1, 0);
}

void SimulatedDrive::lose_power() {
  for (const auto& [shard, file] : std::exchange(unsynced_removals_, {})) {
    if (device_.random.chance(0.5)) files_.emplace(shard, file);
  }
  for (const ShardId shard : std::exchange(unsynced_creations_, {})) {
    if (device_.random.chance(0.5)) files_.erase(shard);
  }
  for (const auto& [shard, file] : files_) file->lose_power(device_.random);
}

void SimulatedDrive::erase_everything() {
  files_.clear();
  unsynced_creations_.clear();
  unsynced_removals_.clear();
}

Task<Result<std::shared_ptr<ShardFile>>> SimulatedDrive::reach(ShardId shard) {
  CAIRN_TRY(co_await device_.travel());
  const auto found = files_.find(shard);
  if (found == files_.end()) co_return fail(Errc::io, "{} has no such shard", name());
  co_return found->second;
}

Task<Result<void>> SimulatedDrive::acknowledge_write() {
  CAIRN_TRY(doubting(co_await device_.travel()));
  co_return doubting(device_.fail_by_chance(device_.faults.write_errors));
}

Result<void> SimulatedDrive::check_space(bool use_reserve) const {
  const Faults::Space space = device_.faults.space;
  if (space == Faults::Space::plenty || (space == Faults::Space::only_reserve && use_reserve)) return {};
  return fail(Errc::no_space, "{} is full", name());
}

Result<void> SimulatedDrive::doubting(Result<void> outcome) {
  if (!outcome) refreshes_in_doubt_ = kRefreshesInDoubt;
  return outcome;
}

}  // namespace cairn::test
