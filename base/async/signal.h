// Lets one coroutine sleep until another has news for it. Used from one event loop.
#pragma once

#include "base/async/executor.h"
#include "base/async/task.h"

namespace cairn {

class Signal {
 public:
  // Returns after `notify`, or at `deadline`. Only one coroutine may wait at a time.
  Task<> wait(Instant deadline = Instant::max());

  // Does nothing when no one waits: the waiter checks its own condition before it sleeps.
  void notify();

 private:
  std::coroutine_handle<> waiter_;
};

}  // namespace cairn
