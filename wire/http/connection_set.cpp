#include "wire/http/connection_set.h"

#include "base/log.h"

namespace cairn::wire {

Task<> ConnectionSet::serve(std::unique_ptr<Stream> stream) {
  const auto connection = connections_.emplace(connections_.end(), std::move(stream), timeouts_);
  co_await connection->serve(handler_);
  connections_.erase(connection);
  if (connections_.empty()) emptied_.notify();
}

Task<> ConnectionSet::drain(Instant deadline) {
  for (Connection& connection : connections_) connection.close_when_idle();
  if (!connections_.empty()) co_await emptied_.wait(deadline);
  if (connections_.empty()) co_return;
  log::warning("cutting off requests that did not finish in time", {{"connections", connections_.size()}});
  for (Connection& connection : connections_) connection.abort();
  co_await emptied_.wait();
}

}  // namespace cairn::wire
