// An executor on which one seed gives one run: a single thread, and a clock that jumps to the next timer.
#pragma once

#include <vector>

#include "base/async/executor.h"
#include "tests/support/random.h"

namespace cairn::test {

// Ready work runs in a seeded order and not in turn, as the work of several event loops would.
class SeededExecutor final : public Executor {
 public:
  explicit SeededExecutor(uint64_t seed) : random_(seed) {}

  // Returns once `task` and all that it spawned have finished. Stops the process if they never can.
  void run(Task<> task);

  template <class T>
  T run(Task<T> task) {
    std::optional<T> outcome;
    run(keep(std::move(task), outcome));
    return std::move(*outcome);
  }

  void post(Callback callback) override { ready_.push_back(std::move(callback)); }
  Instant now() const override { return now_; }
  WallTime wall_time() const override;
  void task_began() override { ++tasks_; }
  void task_finished() override { --tasks_; }

 private:
  template <class T>
  static Task<> keep(Task<T> task, std::optional<T>& outcome) {
    outcome.emplace(co_await task);
  }

  void wake_at(Instant due) override { next_timer_ = due; }
  void run_one_ready();
  void jump_to_next_timer();

  Random random_;
  std::vector<Callback> ready_;
  size_t tasks_ = 0;
  Instant now_;
  Instant next_timer_ = Instant::max();
};

}  // namespace cairn::test
