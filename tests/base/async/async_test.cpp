#include <gmock/gmock.h>

#include <thread>

#include "base/async/budget.h"
#include "base/async/event_loop.h"
#include "base/async/future.h"
#include "base/async/thread_pool.h"
#include "tests/base/async/virtual_time.h"

namespace cairn {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Pair;

template <class T>
Task<T> after(Duration delay, T value) {
  co_await sleep_for(delay);
  co_return value;
}

TEST(Executor, RunsTimersByTimeThenInOrderOfArrivalAndSkipsCancelledOnes) {
  VirtualTime loop;
  std::string order;
  loop.call_at(now() + 2s, [&] { order += 'b'; });
  loop.call_at(now() + 2s, [&] { order += 'c'; });
  loop.call_at(now() + 1s, [&] { order += 'a'; });
  loop.cancel(loop.call_at(now() + 500ms, [&] { order += 'x'; }));
  loop.run(sleep_for(3s));
  EXPECT_EQ(order, "abc");
}

TEST(Future, TasksRunSideBySideAndKeepTheirOrder) {
  VirtualTime loop;
  std::vector<Task<int>> tasks;
  for (const int delay : {3, 1, 2}) tasks.push_back(after(delay * 1s, delay));
  EXPECT_THAT(loop.run(when_all(std::move(tasks))), ElementsAre(3, 1, 2));
  EXPECT_EQ(loop.elapsed(), 3s);
}

Task<Duration> time_to_fail(std::vector<Task<Result<void>>> tasks, Errc code) {
  EXPECT_TRUE(failed_with(co_await all_succeed(std::move(tasks)), code));
  co_return now() - Instant();
}

TEST(Future, AFailureIsReportedOnlyOnceEveryTaskHasEnded) {
  VirtualTime loop;
  std::vector<Task<Result<void>>> tasks;
  tasks.push_back(after<Result<void>>(2s, fail(Errc::io, "first")));
  tasks.push_back(after<Result<void>>(1s, fail(Errc::corrupt, "second")));
  tasks.push_back(after<Result<void>>(5s, {}));
  EXPECT_EQ(loop.run(time_to_fail(std::move(tasks), Errc::io)), 5s);
}

TEST(Future, ADroppedOneRunsToItsEndAndFreesWhatItOwns) {
  VirtualTime loop;
  const auto owned = std::make_shared<int>();
  std::ignore = Future(after(1s, owned));
  EXPECT_EQ(owned.use_count(), 2);
  loop.settle();
  EXPECT_EQ(loop.elapsed(), 1s);
  EXPECT_EQ(owned.use_count(), 1);
}

TEST(Signal, WakesItsWaiterAtANotificationOrTheDeadline) {
  VirtualTime loop;
  Signal signal;
  loop.call_at(now() + 1s, [&] { signal.notify(); });
  loop.run(signal.wait(now() + 5s));
  EXPECT_EQ(loop.elapsed(), 1s);

  signal.notify();  // is not kept for the next waiter, and neither is the first deadline
  loop.run(signal.wait(now() + 10s));
  EXPECT_EQ(loop.elapsed(), 11s);
}

class BudgetTest : public testing::Test {
 protected:
  // Notes the caller's name, in upper case if it is refused, and the time of the answer.
  Task<> hold(char name, size_t bytes, Duration time, Duration delay = {}) {
    co_await sleep_for(delay);
    const Result<Buffer> buffer = co_await budget.allocate(bytes);
    answers.emplace_back(failed_with(buffer, Errc::overloaded) ? name - 'a' + 'A' : name, loop.elapsed());
    if (buffer) co_await sleep_for(time);
  }

  VirtualTime loop;
  Budget budget{100};
  std::vector<std::pair<char, Duration>> answers;
};

TEST_F(BudgetTest, ASmallRequestDoesNotOvertakeALargeOne) {
  spawn(hold('a', 60, 3s));
  spawn(hold('b', 100, 1s, 1s));
  loop.run(hold('c', 1, 1s, 2s));
  EXPECT_THAT(answers, ElementsAre(Pair('a', 0s), Pair('b', 3s), Pair('c', 4s)));
}

TEST_F(BudgetTest, ARequestAboveTheLimitIsServedAlone) {
  spawn(hold('a', 1, 1s));
  spawn(hold('b', 500, 1s));
  loop.run(hold('c', 1, 1s));
  EXPECT_THAT(answers, ElementsAre(Pair('a', 0s), Pair('b', 1s), Pair('c', 2s)));
}

TEST_F(BudgetTest, AWaiterThatGivesUpLetsTheNextThrough) {
  spawn(hold('a', 60, 1h));
  spawn(hold('b', 60, 1s));
  loop.run(hold('c', 40, 1s, 1s));
  EXPECT_THAT(answers, ElementsAre(Pair('a', 0s), Pair('B', Budget::kMaxWait), Pair('c', Budget::kMaxWait)));
}

TEST_F(BudgetTest, MemoryThatIsFreedAtTheDeadlineIsNotLost) {
  spawn(hold('a', 100, Budget::kMaxWait));
  loop.run(hold('b', 100, 1s));
  EXPECT_THAT(answers, ElementsAre(Pair('a', 0s), Pair('b', Budget::kMaxWait)));
  EXPECT_TRUE(budget.try_allocate(100));
}

TEST_F(BudgetTest, ABufferCountsUntilItsLastSliceIsGone) {
  Slice slice = budget.try_allocate(100)->slice(0, 1);
  EXPECT_FALSE(budget.try_allocate(1));
  slice = {};
  EXPECT_TRUE(budget.try_allocate(100));
}

Task<std::pair<std::thread::id, std::thread::id>> threads_during_and_after(ThreadPool& pool) {
  const std::thread::id during = co_await pool.run([] { return std::this_thread::get_id(); });
  co_return std::pair(during, std::this_thread::get_id());
}

TEST(ThreadPool, RunsTheCallElsewhereAndResumesOnTheCallersLoop) {
  EventLoop loop;
  ThreadPool pool(1);
  const auto [during, afterwards] = loop.run(threads_during_and_after(pool));
  EXPECT_NE(during, std::this_thread::get_id());
  EXPECT_EQ(afterwards, std::this_thread::get_id());
}

TEST(EventLoop, EndsWithItsLastTaskThoughACancelledTimerWasDueLater) {
  EventLoop loop;
  Signal signal;
  loop.post([&] { loop.call_at(now() + 1ms, [&] { signal.notify(); }); });
  const Instant deadline = loop.now() + 30s;
  loop.run(signal.wait(deadline));
  EXPECT_LT(loop.now(), deadline);
}

}  // namespace
}  // namespace cairn
