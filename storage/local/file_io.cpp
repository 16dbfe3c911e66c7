#include "storage/local/file_io.h"

#include <liburing.h>
#include <sys/uio.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

#include "base/async/event_loop.h"
#include "base/check.h"

namespace cairn::storage {
namespace {

namespace asio = boost::asio;

constexpr unsigned kRingEntries = 256;

// This much keeps the drives busy while the loop prepares more, so it does not wait for the end of the turn.
constexpr uint64_t kEnoughToSubmitBytes = 1 << 20;

// One event loop's io_uring. Calls made in one turn of the loop are submitted together.
class Ring final : public asio::execution_context::service {
 public:
  using key_type = Ring;
  static inline asio::execution_context::id id;

  struct Pending {
    std::coroutine_handle<> caller;
    int result = 0;
  };

  explicit Ring(asio::io_context& context) : service(context), completions_(context) {
    CAIRN_CHECK(io_uring_queue_init(kRingEntries, &ring_, 0) == 0);
    completions_.assign(ring_.ring_fd);
  }

  void start(const FileCall& call, Pending& pending) {
    while (io_uring_sq_space_left(&ring_) == 0) submit();
    io_uring_sqe* entry = io_uring_get_sqe(&ring_);
    describe(call, entry);
    io_uring_sqe_set_data(entry, &pending);
    ++under_way_;
    unsubmitted_bytes_ += call.bytes;
    if (unsubmitted_bytes_ >= kEnoughToSubmitBytes) submit();
    submit_soon();
  }

 private:
  static void describe(const FileCall& call, io_uring_sqe* entry) {
    switch (call.kind) {
      case FileCall::Kind::read:
        io_uring_prep_read(entry, call.descriptor, call.data, call.bytes, call.offset_bytes);
        return;
      case FileCall::Kind::write:
      case FileCall::Kind::write_and_flush:
        io_uring_prep_write(entry, call.descriptor, call.data, call.bytes, call.offset_bytes);
        entry->rw_flags = call.kind == FileCall::Kind::write_and_flush ? RWF_DSYNC : 0;
        return;
      case FileCall::Kind::flush:
        io_uring_prep_fsync(entry, call.descriptor, IORING_FSYNC_DATASYNC);
        return;
    }
  }

  void shutdown() override {
    completions_.release();
    io_uring_queue_exit(&ring_);
  }

  void submit() {
    unsubmitted_bytes_ = 0;
    const int submitted = io_uring_submit(&ring_);
    CAIRN_CHECK(submitted >= 0 || submitted == -EAGAIN || submitted == -EBUSY || submitted == -EINTR);
  }

  void submit_soon() {
    if (std::exchange(submitting_, true)) return;
    Executor::current().post([this] {
      submitting_ = false;
      submit();
      if (io_uring_sq_ready(&ring_) > 0) submit_soon();
      reap();
    });
  }

  void reap() {
    for (io_uring_cqe* entry = nullptr; io_uring_peek_cqe(&ring_, &entry) == 0;) {
      auto* pending = static_cast<Pending*>(io_uring_cqe_get_data(entry));
      pending->result = entry->res;
      io_uring_cqe_seen(&ring_, entry);
      --under_way_;
      pending->caller.resume();
    }
    watch();
  }

  // Only while calls are under way, or the loop could never run out of work.
  void watch() {
    if (watching_ == (under_way_ > 0)) return;
    if (watching_) {
      completions_.cancel();
      return;
    }
    watching_ = true;
    completions_.async_wait(asio::posix::descriptor_base::wait_read, [this](boost::system::error_code) {
      watching_ = false;
      reap();
    });
  }

  io_uring ring_{};
  asio::posix::basic_stream_descriptor<asio::io_context::executor_type> completions_;
  size_t under_way_ = 0;
  uint64_t unsubmitted_bytes_ = 0;
  bool submitting_ = false;
  bool watching_ = false;
};

int call_now(const FileCall& call) {
  const iovec data{call.data, call.bytes};
  const auto offset = static_cast<off_t>(call.offset_bytes);
  ssize_t result = 0;
  switch (call.kind) {
    case FileCall::Kind::read:
      result = preadv(call.descriptor, &data, 1, offset);
      break;
    case FileCall::Kind::write:
    case FileCall::Kind::write_and_flush:
      result = pwritev2(call.descriptor, &data, 1, offset, call.kind == FileCall::Kind::write ? 0 : RWF_DSYNC);
      break;
    case FileCall::Kind::flush:
      result = fdatasync(call.descriptor);
      break;
  }
  return result < 0 ? -errno : static_cast<int>(result);
}

}  // namespace

IoMethod best_io_method() {
  io_uring_probe* probe = io_uring_get_probe();
  const bool usable = probe != nullptr && io_uring_opcode_supported(probe, IORING_OP_WRITE) != 0;
  io_uring_free_probe(probe);
  return usable ? IoMethod::io_uring : IoMethod::threads;
}

Task<int> call_through_ring(FileCall call) {
  Ring::Pending pending;
  co_await suspend([&](std::coroutine_handle<> caller) {
    pending.caller = caller;
    asio::use_service<Ring>(EventLoop::current().context()).start(call, pending);
  });
  co_return pending.result;
}

Task<int> call_on_threads(FileCall call, ThreadPool& threads) {
  return threads.run([call] { return call_now(call); });
}

}  // namespace cairn::storage
