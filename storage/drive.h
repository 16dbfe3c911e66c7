// One drive's shard files: the seam between the data path and the devices. Safe to use from any event loop.
#pragma once

#include <string>

#include "base/async/task.h"
#include "base/bytes.h"
#include "base/ids.h"
#include "base/result.h"
#include "placement/groups.h"
#include "storage/keys.h"
#include "storage/read_timing.h"

namespace cairn::storage {

struct ShardId {
  SegmentId segment;
  int index;

  auto operator<=>(const ShardId&) const = default;
};

inline std::string name_of(DriveId drive) { return fmt::format("{:016x}", std::to_underlying(drive)); }

enum class Flush { now, later };

// Offsets, lengths and buffers are aligned to kIoAlignment.
class Drive {
 public:
  struct Plan {
    uint64_t expected_bytes;
    bool allocate;     // claims the space now, in one piece if possible
    bool use_reserve;  // for work that will free more than it takes
  };

  virtual ~Drive() = default;

  virtual DriveId id() const = 0;
  virtual std::string name() const = 0;

  // Recent knowledge, at no cost. A drive is unusable for a while after it fails a write.
  virtual placement::DriveLoad load() const = 0;

  // Errc::no_space unless that much more fits beside the drive's reserve. Work that frees space may use half of that.
  virtual Task<Result<void>> check_room(uint64_t bytes, bool use_reserve) = 0;

  // Returns once the shard would survive a power cut. One that is there keeps its content. Errc::no_space as above.
  virtual Task<Result<void>> create(ShardId shard, Plan plan) = 0;

  // With Flush::now, returns once `blocks` would survive a power cut. After a failure the range may hold anything.
  virtual Task<Result<void>> write(ShardId shard, uint64_t offset_bytes, ConstBytes blocks, Flush flush) = 0;

  // Readies unwritten space from `offset_bytes` on for small flushed writes, and returns where it ends.
  virtual Task<Result<uint64_t>> prepare(ShardId shard, uint64_t offset_bytes) = 0;

  // Returns once every write that has returned would survive a power cut.
  virtual Task<Result<void>> flush(ShardId shard) = 0;

  // Fills all of `blocks`, or fails. Nothing here is verified.
  virtual Task<Result<void>> read(ShardId shard, uint64_t offset_bytes, MutableBytes blocks) = 0;

  virtual Task<Result<uint64_t>> size_bytes(ShardId shard) = 0;

  // Returns once the shard would stay gone after a power cut. Succeeds if it was not there.
  virtual Task<Result<void>> remove(ShardId shard) = 0;

  // Makes the next call look the shard up afresh.
  virtual void reopen(ShardId /*shard*/) {}

  // Every shard on the drive, in no order.
  virtual Task<Result<std::vector<ShardId>>> list() = 0;

  // Kept by those who read from it.
  ReadTiming timing;
};

}  // namespace cairn::storage
