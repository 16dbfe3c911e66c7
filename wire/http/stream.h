// A connection's bytes: the seam between HTTP and the network. Used from one event loop, one call at a time.
#pragma once

#include <span>

#include "base/async/task.h"
#include "base/bytes.h"
#include "base/result.h"
#include "base/time.h"

namespace cairn::wire {

// Every failure is Errc::disconnected. Reaching a deadline is no failure, and the call may be made again.
class Stream {
 public:
  virtual ~Stream() = default;

  // Returns 0 at the deadline.
  virtual Task<Result<size_t>> read_some(MutableBytes into, Instant deadline) = 0;

  // Takes some bytes from the start of `pieces`, which hold at least one. Returns 0 at the deadline.
  virtual Task<Result<size_t>> write_some(std::span<const ConstBytes> pieces, Instant deadline) = 0;

  // Returns true once all that was taken has been passed to the network.
  virtual Task<Result<bool>> flush(Instant deadline) = 0;

  // Returns true once a write would take something.
  virtual Task<Result<bool>> wait_for_room(Instant deadline) = 0;

  // Tells the peer that nothing more will be written, and discards what it sends until it closes or `deadline` comes.
  // Closing with unread bytes would reset the connection, and the peer might never see the last response.
  virtual Task<> close_gently(Instant deadline) = 0;

  // Makes the call under way and every later one fail. May be called during another call.
  virtual void abort() = 0;
};

}  // namespace cairn::wire
