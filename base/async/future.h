// Work that runs beside its caller, on the caller's event loop.
#pragma once

#include <memory>
#include <vector>

#include "base/async/executor.h"
#include "base/async/task.h"
#include "base/result.h"

namespace cairn {

// The outcome of a task that has begun, to be awaited at most once. A future may be dropped: its task still runs to
// its end, and must then own what it uses.
template <class T>
class Future {
 public:
  explicit Future(Task<T> task) : state_(std::make_shared<State>()) { spawn(run(std::move(task), state_)); }

  bool await_ready() const { return state_->finished; }
  void await_suspend(std::coroutine_handle<> awaiter) { state_->awaiter = awaiter; }
  T await_resume() { return state_->take(); }

 private:
  struct State : detail::Returned<T> {
    bool finished = false;
    std::coroutine_handle<> awaiter;
  };

  static Task<> run(Task<T> task, std::shared_ptr<State> state) {
    // The task's parameters, such as buffers, are released before its awaiter goes on.
    if constexpr (std::is_void_v<T>) {
      co_await Task<T>(std::move(task));
    } else {
      state->return_value(co_await Task<T>(std::move(task)));
    }
    state->finished = true;
    if (state->awaiter) state->awaiter.resume();
  }

  std::shared_ptr<State> state_;
};

namespace detail {

template <class T>
Task<> keep_and_wake(Task<T> task, std::optional<T>& outcome, Waker waker) {
  outcome.emplace(co_await task);
  waker.wake();
}

}  // namespace detail

// Runs `task` on another event loop, and returns its outcome on the caller's.
template <class T>
Task<T> run_on(Executor& executor, Task<T> task) {
  std::optional<T> outcome;
  co_await suspend([&](std::coroutine_handle<> caller) {
    executor.post([&, waker = Waker(caller)] { spawn(detail::keep_and_wake(std::move(task), outcome, waker)); });
  });
  co_return std::move(*outcome);
}

// Runs the tasks side by side, and returns their outcomes in order once all have ended.
template <class T>
Task<std::vector<T>> when_all(std::vector<Task<T>> tasks) {
  std::vector<Future<T>> futures;
  futures.reserve(tasks.size());
  for (Task<T>& task : tasks) futures.emplace_back(std::move(task));
  std::vector<T> outcomes;
  outcomes.reserve(futures.size());
  for (Future<T>& future : futures) outcomes.push_back(co_await future);
  co_return outcomes;
}

// Runs the tasks side by side, and returns the first one's error, if any, once all have ended.
inline Task<Result<void>> all_succeed(std::vector<Task<Result<void>>> tasks) {
  if (tasks.size() == 1) co_return co_await tasks.front();
  for (Result<void>& outcome : co_await when_all(std::move(tasks))) CAIRN_TRY(std::move(outcome));
  co_return {};
}

}  // namespace cairn
