#include "tests/support/seeded_executor.h"

#include "base/check.h"

namespace cairn::test {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::sys_days kFirstDay = 2030y / 1 / 1;
constexpr Instant kEndOfTime(24h);

}  // namespace

void SeededExecutor::run(Task<> task) {
  set_current(this);
  spawn(std::move(task));
  while (tasks_ > 0 || !ready_.empty()) {
    if (ready_.empty()) {
      jump_to_next_timer();
    } else {
      run_one_ready();
    }
  }
  set_current(nullptr);
}

WallTime SeededExecutor::wall_time() const {
  return kFirstDay + floor<std::chrono::milliseconds>(now_.time_since_epoch());
}

void SeededExecutor::run_one_ready() {
  std::swap(random_.pick(ready_), ready_.back());
  Callback callback = std::move(ready_.back());
  ready_.pop_back();
  callback();
}

void SeededExecutor::jump_to_next_timer() {
  const bool tasks_can_finish = next_timer_ < kEndOfTime;
  CAIRN_CHECK(tasks_can_finish);
  now_ = std::max(now_, next_timer_);
  run_due_timers();
}

}  // namespace cairn::test
