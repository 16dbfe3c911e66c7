// One core's share of the serving: a thread, its event loop, and everything that is used from that loop alone.
#pragma once

#include <atomic>
#include <thread>

#include "base/async/event_loop.h"
#include "gateway/gateway.h"
#include "wire/http/connection_set.h"
#include "wire/http/tcp.h"
#include "wire/http/tls.h"

namespace cairn::cli {

// Its methods may be called from any one other thread.
class Worker {
 public:
  // What all workers have in common. It outlives them.
  struct Shared {
    storage::Blobs::Shared blobs;
    HashPools& hashes;
    gateway::Users& users;
    storage::Administration& administration;
    const gateway::Options& options;
    const std::optional<wire::TlsContext>& tls;
    wire::Timeouts timeouts;
    uint64_t buffer_bytes;
  };

  explicit Worker(const Shared& shared);

  void adopt(wire::AcceptedSocket socket);
  bool has_served_since(Instant instant) const { return gateway_.has_served_since(instant); }
  size_t connections() const { return connections_; }

  // Finishes the requests under way, cutting off what is left at `deadline`. Call it once, before destruction.
  Task<> stop(Instant deadline);

 private:
  Task<> run();
  Task<> serve(wire::AcceptedSocket socket);

  const std::optional<wire::TlsContext>& tls_;
  EventLoop loop_;
  storage::Blobs blobs_;
  gateway::Gateway gateway_;
  wire::ConnectionSet connection_set_;
  std::atomic<size_t> connections_ = 0;
  Signal stop_requested_;
  std::optional<Instant> stop_deadline_;
  Waker stopper_;
  std::jthread thread_;
};

}  // namespace cairn::cli
