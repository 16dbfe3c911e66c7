// The seam through which code gets scheduling and time, so that a test can supply both.
#pragma once

#include <chrono>
#include <coroutine>
#include <cstdint>
#include <functional>
#include <map>

#include "base/async/task.h"
#include "base/result.h"
#include "base/time.h"

namespace cairn {

// One thread's queue of work. Only `post` may be called from another thread.
class Executor {
 public:
  using Callback = std::move_only_function<void()>;

  struct Timer {
    Instant due;
    uint64_t serial;
    auto operator<=>(const Timer&) const = default;
  };

  virtual ~Executor() = default;

  // The executor that is running the caller.
  static Executor& current();

  // Runs `callback` after the work that is already queued.
  virtual void post(Callback callback) = 0;

  virtual Instant now() const = 0;
  virtual WallTime wall_time() const = 0;

  Timer call_at(Instant due, Callback callback);

  // The callback will not run after this returns. A timer that has fired may be cancelled too.
  void cancel(Timer timer);

  // An executor keeps running while it has a task that has begun and not finished.
  virtual void task_began() = 0;
  virtual void task_finished() = 0;

 protected:
  static void set_current(Executor* executor);

  // Asks for a call of `run_due_timers` at `due`, in place of any earlier request. Instant::max() withdraws it.
  virtual void wake_at(Instant due) = 0;
  void run_due_timers();

 private:
  std::map<Timer, Callback> timers_;
  uint64_t timers_made_ = 0;
  Instant wake_time_ = Instant::max();
};

inline Instant now() { return Executor::current().now(); }
inline WallTime wall_time() { return Executor::current().wall_time(); }

// Begins `task` at once on the current executor, and does not wait for it. It must own what it uses.
void spawn(Task<> task);

Task<> sleep_for(Duration duration);

// Called after each step of a long job, with the instant at which the step began. An error ends the job.
using Pause = std::function<Task<Result<void>>(Instant)>;

// Lets the other ready work of this executor run.
Task<> yield();

// Suspends the caller and passes `arrange` the handle that resumes it.
template <class Arrange>
auto suspend(Arrange arrange) {
  struct Awaiter : std::suspend_always {
    Arrange arrange;
    void await_suspend(std::coroutine_handle<> caller) { arrange(caller); }
  };
  return Awaiter{{}, std::move(arrange)};
}

// Resumes a suspended coroutine on its own executor, from any thread.
class Waker {
 public:
  Waker() = default;
  explicit Waker(std::coroutine_handle<> coroutine) : home_(&Executor::current()), coroutine_(coroutine) {}

  // The coroutine may run before this returns: touch nothing of its afterwards.
  void wake() const { home_->post(coroutine_); }

 private:
  Executor* home_ = nullptr;
  std::coroutine_handle<> coroutine_;
};

}  // namespace cairn
