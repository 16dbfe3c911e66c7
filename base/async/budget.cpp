#include "base/async/budget.h"

#include "base/check.h"

namespace cairn {

Budget::~Budget() { CAIRN_CHECK(used_bytes_ == 0); }

Task<Result<Buffer>> Budget::allocate(size_t bytes) {
  if (auto buffer = try_allocate(bytes)) co_return std::move(*buffer);
  Waiter waiter{bytes};
  const auto place = waiters_.insert(waiters_.end(), &waiter);
  co_await waiter.signal.wait(now() + kMaxWait);
  if (waiter.granted) co_return std::move(*waiter.granted);
  waiters_.erase(place);
  serve_waiters();
  co_return fail(Errc::overloaded, "the request waited {} s for buffer memory; send fewer at once", kMaxWait.count());
}

std::optional<Buffer> Budget::try_allocate(size_t bytes) {
  if (contended() || !has_room_for(bytes)) return std::nullopt;
  return grant(bytes);
}

Buffer Budget::grant(size_t bytes) {
  used_bytes_ += bytes;
  return Buffer(bytes, [this, bytes] {
    used_bytes_ -= bytes;
    serve_waiters();
  });
}

void Budget::serve_waiters() {
  while (contended() && has_room_for(waiters_.front()->bytes)) {
    Waiter& waiter = *waiters_.front();
    waiters_.pop_front();
    waiter.granted = grant(waiter.bytes);
    waiter.signal.notify();
  }
}

}  // namespace cairn
