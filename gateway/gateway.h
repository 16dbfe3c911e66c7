// Takes each request through addressing, authentication, routing and authorisation to its handler, and turns a failure
// into S3's error. Used from one event loop.
#pragma once

#include <atomic>
#include <map>

#include "gateway/auth/authenticator.h"
#include "gateway/routes.h"

namespace cairn::gateway {

class Gateway final : public wire::Handler {
 public:
  // Request ids count up from `first_request_id`.
  Gateway(Services services, uint64_t first_request_id) : services_(services), next_request_id_(first_request_id) {}

  Task<> handle(wire::Connection& connection) override;
  Task<> refuse(wire::Connection& connection, Error error) override;

  // Whether an S3 request is under way, or has ended since `instant`. May be called from any thread.
  bool has_served_since(Instant instant) const { return serving_ > 0 || last_served_.load() > instant; }

 private:
  struct Series {
    prometheus::Counter& requests;
    prometheus::Histogram& duration;
  };

  Call begin_call(wire::Connection& connection);
  Task<Result<void>> dispatch(Call& call, const Route*& route);
  void record(const Call& call, const Route* route, Instant started);

  Services services_;
  Authenticator authenticator_;
  uint64_t next_request_id_;
  std::atomic<size_t> serving_ = 0;
  std::atomic<Instant> last_served_ = Instant();
  std::map<std::pair<const Route*, int>, Series> series_;  // by route and status
};

}  // namespace cairn::gateway
