// The connections of one event loop. Used from that loop.
#pragma once

#include <list>

#include "base/async/signal.h"
#include "wire/http/connection.h"

namespace cairn::wire {

class ConnectionSet {
 public:
  ConnectionSet(Handler& handler, Timeouts timeouts) : handler_(handler), timeouts_(timeouts) {}

  // Returns when the connection is over.
  Task<> serve(std::unique_ptr<Stream> stream);

  // Returns once the requests under way have been answered, or were cut off at `deadline`.
  Task<> drain(Instant deadline);

 private:
  Handler& handler_;
  Timeouts timeouts_;
  std::list<Connection> connections_;
  Signal emptied_;
};

}  // namespace cairn::wire
