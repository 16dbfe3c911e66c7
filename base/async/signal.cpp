#include "base/async/signal.h"

#include "base/check.h"

namespace cairn {

Task<> Signal::wait(Instant deadline) {
  CAIRN_CHECK(!waiter_);
  Executor& executor = Executor::current();
  const Executor::Timer timer = executor.call_at(deadline, [this] { notify(); });
  co_await suspend([this](std::coroutine_handle<> caller) { waiter_ = caller; });
  executor.cancel(timer);
}

void Signal::notify() {
  if (waiter_) Executor::current().post(std::exchange(waiter_, {}));
}

}  // namespace cairn
