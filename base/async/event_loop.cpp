#include "base/async/event_loop.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

namespace cairn {

struct EventLoop::Asio {
  static constexpr int kThreads = 1;

  boost::asio::io_context context{kThreads};
  boost::asio::steady_timer timer{context};
};

EventLoop::EventLoop() : asio_(std::make_unique<Asio>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::run(Task<> task) {
  set_current(this);
  asio_->context.restart();
  post([task = std::move(task)]() mutable { spawn(std::move(task)); });
  asio_->context.run();
  set_current(nullptr);
}

EventLoop& EventLoop::current() { return dynamic_cast<EventLoop&>(Executor::current()); }

boost::asio::io_context& EventLoop::context() { return asio_->context; }

void EventLoop::post(Callback callback) { boost::asio::post(asio_->context, std::move(callback)); }

Instant EventLoop::now() const { return std::chrono::steady_clock::now(); }

WallTime EventLoop::wall_time() const { return floor<std::chrono::milliseconds>(std::chrono::system_clock::now()); }

void EventLoop::task_began() { asio_->context.get_executor().on_work_started(); }

void EventLoop::task_finished() { asio_->context.get_executor().on_work_finished(); }

void EventLoop::wake_at(Instant due) {
  asio_->timer.expires_at(due);
  if (due == Instant::max()) return;
  asio_->timer.async_wait([this](boost::system::error_code cancelled) {
    if (!cancelled) run_due_timers();
  });
}

}  // namespace cairn
