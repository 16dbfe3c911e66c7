// Numbers that a store hands out only once, whatever crashes and however many servers share it. Safe to use from any
// event loop.
#pragma once

#include <mutex>

#include "metadata/store.h"

namespace cairn::metadata {

class IdSource {
 public:
  explicit IdSource(Store& store) : store_(store) {}

  // Never 0.
  Task<Result<uint64_t>> next();

 private:
  std::optional<uint64_t> take_reserved();
  Task<Result<uint64_t>> reserve();

  Store& store_;
  std::mutex mutex_;
  uint64_t next_ = 0;
  uint64_t end_ = 0;
};

}  // namespace cairn::metadata
