// The read cache's memory, in equal slabs. Safe to use from any thread.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/bytes.h"

namespace cairn::storage {

// The first touch of a page can cost more than reading it from a drive, above all in a virtual machine. So no request
// ever pays for it: a thread of idle priority touches slabs ahead of their use.
class SlabArena {
 public:
  static constexpr size_t kSlabBytes = 2_MiB;

  // Goes back to the arena with its last share, which must be gone before the arena is.
  using Slab = std::shared_ptr<uint8_t>;

  explicit SlabArena(uint64_t capacity_bytes);
  ~SlabArena();

  // Null if none is ready.
  Slab take();

  // Whether every slab has been touched, so that only giving one back makes another ready.
  bool fully_grown() const;

 private:
  void grow();

  size_t capacity_slabs_;
  void* mapping_;
  mutable std::mutex mutex_;
  std::condition_variable wanted_;
  std::vector<uint8_t*> ready_;
  size_t touched_slabs_ = 0;
  bool stopping_ = false;
  std::thread grower_;
};

}  // namespace cairn::storage
