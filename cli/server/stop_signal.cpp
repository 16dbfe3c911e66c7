#include "cli/server/stop_signal.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

#include "base/async/event_loop.h"

namespace cairn::cli {

struct StopSignal::Asio {
  boost::asio::signal_set signals{EventLoop::current().context(), SIGINT, SIGTERM};
};

StopSignal::StopSignal() : asio_(std::make_unique<Asio>()) {}
StopSignal::~StopSignal() = default;

Task<> StopSignal::wait() {
  co_await suspend([this](std::coroutine_handle<> caller) {
    asio_->signals.async_wait([caller](boost::system::error_code, int) { caller.resume(); });
  });
  asio_->signals.clear();
}

}  // namespace cairn::cli
