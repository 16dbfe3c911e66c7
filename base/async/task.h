// The coroutine type of every asynchronous call.
#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace cairn {
namespace detail {

template <class T>
struct Returned {
  std::optional<T> value;

  template <class U = T>
  void return_value(U&& returned) {
    value.emplace(std::forward<U>(returned));
  }
  T take() { return std::move(*value); }
};

template <>
struct Returned<void> {
  void return_void() {}
  void take() {}
};

}  // namespace detail

// Runs when it is awaited, and always on the event loop of its awaiter. A task that has begun runs to its end: there
// is no cancellation. So a task may hold references to its awaiter's locals.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::Returned<T> {
    struct ResumeAwaiter : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> done) noexcept {
        return done.promise().awaiter;
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    ResumeAwaiter final_suspend() noexcept { return {}; }
    void unhandled_exception() { std::terminate(); }

    std::coroutine_handle<> awaiter;
  };

  Task(Task&& other) noexcept : coroutine_(std::exchange(other.coroutine_, {})) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (coroutine_) coroutine_.destroy();
  }

  bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> awaiter) {
    coroutine_.promise().awaiter = awaiter;
    return coroutine_;
  }
  T await_resume() { return coroutine_.promise().take(); }

 private:
  explicit Task(std::coroutine_handle<promise_type> coroutine) : coroutine_(coroutine) {}

  std::coroutine_handle<promise_type> coroutine_;
};

}  // namespace cairn
