// An executor whose clock jumps to the next timer whenever nothing is ready, so that a wait costs no real time.
#pragma once

#include <deque>

#include "base/async/executor.h"
#include "base/check.h"

namespace cairn {

// It is the thread's executor for as long as it lives. Its clock starts at Instant().
class VirtualTime final : public Executor {
 public:
  VirtualTime() { set_current(this); }
  VirtualTime(const VirtualTime&) = delete;
  ~VirtualTime() override { set_current(nullptr); }

  // Returns once every task that was spawned has finished. Tasks that would wait for ever end the process.
  void settle() {
    while (tasks_ > 0) {
      if (ready_.empty()) {
        CAIRN_CHECK(due_ != Instant::max());
        now_ = std::max(now_, due_);
        run_due_timers();
        continue;
      }
      Callback next = std::move(ready_.front());
      ready_.pop_front();
      next();
    }
  }

  void run(Task<> task) {
    spawn(std::move(task));
    settle();
  }

  template <class T>
  T run(Task<T> task) {
    std::optional<T> outcome;
    run(keep(std::move(task), outcome));
    return std::move(*outcome);
  }

  Duration elapsed() const { return now_ - Instant(); }

  void post(Callback callback) override { ready_.push_back(std::move(callback)); }
  Instant now() const override { return now_; }
  WallTime wall_time() const override { return WallTime(floor<std::chrono::milliseconds>(elapsed())); }
  void task_began() override { ++tasks_; }
  void task_finished() override { --tasks_; }

 private:
  template <class T>
  static Task<> keep(Task<T> task, std::optional<T>& outcome) {
    outcome.emplace(co_await task);
  }

  void wake_at(Instant due) override { due_ = due; }

  std::deque<Callback> ready_;
  Instant now_;
  Instant due_ = Instant::max();
  size_t tasks_ = 0;
};

}  // namespace cairn
