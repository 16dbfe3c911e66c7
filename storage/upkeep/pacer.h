// Makes background work yield to clients, and tells it when to stop. Used from one event loop.
#pragma once

#include <functional>

#include "base/async/executor.h"
#include "base/result.h"

namespace cairn::storage {

class Pacer {
 public:
  // Whether clients have been at work since the instant given.
  using ClientsActive = std::function<bool(Instant)>;

  struct Step {
    Instant began;
  };

  explicit Pacer(ClientsActive clients_active) : clients_active_(std::move(clients_active)) {}

  static Step begin() { return {now()}; }

  // While clients are at work, a job takes a quarter of the time at most. It is never starved.
  Task<> rest_after(Step step) const {
    constexpr Duration kLongestRest = std::chrono::seconds(1);
    if (stopping_ || !clients_active_(step.began)) co_return co_await yield();
    co_await sleep_for(std::min(3 * (now() - step.began), kLongestRest));
  }

  // The same, for loops that give up when the server stops.
  Task<Result<void>> rest_or_stop(Step step) const {
    co_await rest_after(step);
    if (stopping_) co_return fail(Errc::unavailable, "the server is stopping");
    co_return {};
  }

  void stop() { stopping_ = true; }
  bool stopping() const { return stopping_; }

 private:
  ClientsActive clients_active_;
  bool stopping_ = false;
};

}  // namespace cairn::storage
