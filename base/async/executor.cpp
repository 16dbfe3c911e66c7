#include "base/async/executor.h"

#include "base/check.h"

namespace cairn {
namespace {

thread_local Executor* current_executor = nullptr;

// A coroutine that begins at once and frees itself.
struct Detached {
  struct promise_type {
    // NOLINTBEGIN(readability-convert-member-functions-to-static): the compiler calls them on an object.
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
    // NOLINTEND(readability-convert-member-functions-to-static)
  };
};

Detached run_detached(Task<> task) {
  Executor& executor = Executor::current();
  executor.task_began();
  co_await task;
  executor.task_finished();
}

}  // namespace

Executor& Executor::current() {
  CAIRN_CHECK(current_executor != nullptr);
  return *current_executor;
}

void Executor::set_current(Executor* executor) { current_executor = executor; }

Executor::Timer Executor::call_at(Instant due, Callback callback) {
  const Timer timer{due, ++timers_made_};
  timers_.emplace(timer, std::move(callback));
  // Most timers are cancelled. Waking early for one of those costs less than moving the wake-up each time.
  if (due < wake_time_) wake_at(wake_time_ = due);
  return timer;
}

void Executor::cancel(Timer timer) {
  if (timers_.erase(timer) > 0 && timers_.empty()) wake_at(wake_time_ = Instant::max());
}

void Executor::run_due_timers() {
  const Instant time = now();
  while (!timers_.empty() && timers_.begin()->first.due <= time) timers_.extract(timers_.begin()).mapped()();
  wake_at(wake_time_ = timers_.empty() ? Instant::max() : timers_.begin()->first.due);
}

void spawn(Task<> task) { run_detached(std::move(task)); }

Task<> sleep_for(Duration duration) {
  co_await suspend([&](std::coroutine_handle<> caller) { Executor::current().call_at(now() + duration, caller); });
}

Task<> yield() {
  co_await suspend([](std::coroutine_handle<> caller) { Executor::current().post(caller); });
}

}  // namespace cairn
