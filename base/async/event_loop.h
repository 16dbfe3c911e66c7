// The real executor: one thread on Asio's reactor, with the system's clocks.
#pragma once

#include <memory>

#include "base/async/executor.h"

namespace boost::asio {
class io_context;
}

namespace cairn {

class EventLoop final : public Executor {
 public:
  EventLoop();
  ~EventLoop() override;

  // Runs `task` on the calling thread, and returns once it and all that it spawned have finished.
  void run(Task<> task);

  template <class T>
  T run(Task<T> task) {
    std::optional<T> outcome;
    run(keep(std::move(task), outcome));
    return std::move(*outcome);
  }

  // The loop that is running the caller.
  static EventLoop& current();

  boost::asio::io_context& context();

  void post(Callback callback) override;
  Instant now() const override;
  WallTime wall_time() const override;
  void task_began() override;
  void task_finished() override;

 private:
  struct Asio;

  template <class T>
  static Task<> keep(Task<T> task, std::optional<T>& outcome) {
    outcome.emplace(co_await task);
  }

  void wake_at(Instant due) override;

  std::unique_ptr<Asio> asio_;
};

}  // namespace cairn
