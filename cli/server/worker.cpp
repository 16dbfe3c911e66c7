#include "cli/server/worker.h"

#include "base/random.h"

namespace cairn::cli {

Worker::Worker(const Shared& shared)
    : tls_(shared.tls),
      blobs_(shared.blobs, shared.buffer_bytes),
      gateway_({{shared.blobs.store, shared.blobs.ids, blobs_, shared.hashes},
                shared.users,
                shared.administration,
                shared.blobs.metrics,
                shared.options},
               secure_random_number()),
      connection_set_(gateway_, shared.timeouts),
      thread_([this] {
        loop_.run(run());
        stopper_.wake();
      }) {}

void Worker::adopt(wire::AcceptedSocket socket) {
  ++connections_;
  loop_.post([this, socket] { spawn(serve(socket)); });
}

Task<> Worker::stop(Instant deadline) {
  co_await suspend([&](std::coroutine_handle<> caller) {
    stopper_ = Waker(caller);
    loop_.post([this, deadline] {
      stop_deadline_ = deadline;
      stop_requested_.notify();
    });
  });
}

Task<> Worker::run() {
  if (!stop_deadline_) co_await stop_requested_.wait();
  co_await connection_set_.drain(*stop_deadline_);
}

Task<> Worker::serve(wire::AcceptedSocket socket) {
  std::unique_ptr<wire::Stream> stream = wire::tcp_stream(socket);
  if (tls_) stream = tls_->secure(std::move(stream));
  co_await connection_set_.serve(std::move(stream));
  --connections_;
}

}  // namespace cairn::cli
