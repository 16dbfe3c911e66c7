// Shards in which reads have met bad blocks, until repair looks at them. Safe to use from any thread.
#pragma once

#include <map>
#include <mutex>

#include "storage/segments/layout.h"

namespace cairn::storage {

class DamageReports {
 public:
  // Further segments are dropped: the next read or scrub finds them again.
  static constexpr size_t kMaxSegments = 4096;

  void add(SegmentId segment, ShardMask shards) {
    const std::scoped_lock lock(mutex_);
    if (shards_.size() < kMaxSegments) shards_[segment] |= shards;
  }

  std::map<SegmentId, ShardMask> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(shards_, {});
  }

 private:
  std::mutex mutex_;
  std::map<SegmentId, ShardMask> shards_;
};

}  // namespace cairn::storage
