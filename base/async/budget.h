// A bound on the buffer memory of one kind of work. Used from one event loop.
#pragma once

#include <list>
#include <optional>

#include "base/async/signal.h"
#include "base/buffer.h"
#include "base/result.h"

namespace cairn {

class Budget {
 public:
  static constexpr std::chrono::seconds kMaxWait{20};

  explicit Budget(uint64_t limit_bytes) : limit_bytes_(limit_bytes) {}
  Budget(const Budget&) = delete;
  ~Budget();

  // A buffer that counts against the budget until its last slice is gone. Callers are served in order of arrival,
  // and fail with Errc::overloaded after kMaxWait. A request above the limit is served alone.
  Task<Result<Buffer>> allocate(size_t bytes);

  // The same, but only if there is room now.
  std::optional<Buffer> try_allocate(size_t bytes);

  // Whether someone is waiting: holders who are making no progress should give their buffers back.
  bool contended() const { return !waiters_.empty(); }

 private:
  struct Waiter {
    size_t bytes;
    std::optional<Buffer> granted = {};
    Signal signal = {};
  };

  bool has_room_for(size_t bytes) const { return used_bytes_ == 0 || used_bytes_ + bytes <= limit_bytes_; }
  Buffer grant(size_t bytes);
  void serve_waiters();

  uint64_t limit_bytes_;
  uint64_t used_bytes_ = 0;
  std::list<Waiter*> waiters_;
};

}  // namespace cairn
