// Reads, writes and flushes of open files that do not block the event loop.
#pragma once

#include <cstdint>
#include <memory>

#include "base/async/thread_pool.h"

namespace cairn::storage {

struct FileCall {
  enum class Kind { read, write, write_and_flush, flush };

  Kind kind;
  int descriptor;
  uint64_t offset_bytes = 0;
  void* data = nullptr;
  uint32_t bytes = 0;
};

enum class IoMethod { io_uring, threads };

// Containers often forbid io_uring.
IoMethod best_io_method();

// Each returns what the system call would, with an error as its negated errno. The first uses the calling event loop's
// own ring.
Task<int> call_through_ring(FileCall call);
Task<int> call_on_threads(FileCall call, ThreadPool& threads);

}  // namespace cairn::storage
