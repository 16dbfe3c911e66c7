// Threads for calls that block, so that no event loop does. Safe to use from any event loop.
#pragma once

#include <memory>
#include <type_traits>

#include "base/async/executor.h"

namespace boost::asio {
class thread_pool;
}

namespace cairn {

class ThreadPool {
 public:
  explicit ThreadPool(size_t threads);
  ~ThreadPool();

  // Calls `function` on one of the threads, and returns its value on the caller's event loop.
  template <class Function, class T = std::invoke_result_t<Function>>
  Task<T> run(Function function) {
    std::optional<T> outcome;
    co_await suspend([&](std::coroutine_handle<> caller) {
      post([&, waker = Waker(caller)] {
        outcome.emplace(function());
        waker.wake();
      });
    });
    co_return std::move(*outcome);
  }

 private:
  void post(Executor::Callback callback);

  std::unique_ptr<boost::asio::thread_pool> threads_;
};

}  // namespace cairn
