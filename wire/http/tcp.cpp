#include "wire/http/tcp.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/container/static_vector.hpp>

#include "base/async/event_loop.h"

namespace cairn::wire {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// Concrete executor types spare each operation a type-erased copy.
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;
using Acceptor = asio::basic_socket_acceptor<tcp, asio::io_context::executor_type>;

constexpr size_t kMaxPiecesPerWrite = 64;

struct Completion {
  error_code error;
  size_t bytes = 0;
};

// Suspends for the Asio operation that `start` begins with the handler that it is given.
template <class Start>
auto await_asio(Completion& completion, Start start) {
  return suspend([&completion, start](std::coroutine_handle<> caller) {
    start([&completion, caller](error_code error, size_t bytes = 0) {
      completion = {error, bytes};
      caller.resume();
    });
  });
}

std::unexpected<Error> lost(error_code error) { return fail(Errc::disconnected, "{}", error.message()); }

class TcpStream final : public Stream {
 public:
  explicit TcpStream(AcceptedSocket accepted) : socket_(EventLoop::current().context()) {
    // After a failure here the first read fails.
    error_code error;
    if (socket_.assign(accepted.is_ipv6 ? tcp::v6() : tcp::v4(), accepted.descriptor, error))
      ::close(accepted.descriptor);
    if (socket_.non_blocking(true, error) || socket_.set_option(tcp::no_delay(true), error)) abort();
  }

  ~TcpStream() override {
    if (timer_) Executor::current().cancel(*timer_);
  }

  // Always takes a turn of the event loop, so that a fast sender cannot keep it to itself.
  Task<Result<size_t>> read_some(MutableBytes into, Instant deadline) override {
    Completion read;
    expire_at(deadline);
    co_await await_asio(read,
                        [&](auto done) { socket_.async_read_some(asio::buffer(into.data(), into.size()), done); });
    if (!CAIRN_TRY(in_time(read))) co_return 0;
    co_return read.bytes;
  }

  Task<Result<size_t>> write_some(std::span<const ConstBytes> pieces, Instant deadline) override {
    boost::container::static_vector<asio::const_buffer, kMaxPiecesPerWrite> buffers;
    for (const ConstBytes piece : pieces.first(std::min(pieces.size(), kMaxPiecesPerWrite))) {
      buffers.emplace_back(piece.data(), piece.size());
    }
    do {
      error_code error;
      const size_t written = socket_.write_some(buffers, error);
      if (!error) co_return written;
      if (error != asio::error::would_block) co_return lost(error);
    } while (CAIRN_TRY(co_await wait_for_room(deadline)));
    co_return 0;
  }

  Task<Result<bool>> flush(Instant /*deadline*/) override { co_return true; }

  Task<Result<bool>> wait_for_room(Instant deadline) override {
    Completion waited;
    expire_at(deadline);
    co_await await_asio(waited, [&](auto done) { socket_.async_wait(Socket::wait_write, done); });
    co_return in_time(waited);
  }

  Task<> close_gently(Instant deadline) override {
    error_code error;
    if (socket_.shutdown(Socket::shutdown_send, error)) co_return;
    static thread_local std::array<uint8_t, 64_KiB> discarded;
    while (now() < deadline && co_await read_some(discarded, deadline)) continue;
  }

  void abort() override {
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

 private:
  Result<bool> in_time(const Completion& completion) {
    deadline_ = Instant::max();
    if (completion.error == asio::error::operation_aborted && socket_.is_open()) return false;
    if (completion.error) return lost(completion.error);
    return true;
  }

  // Deadlines are seldom reached and mostly move later, so the timer is only ever brought forward.
  void expire_at(Instant deadline) {
    deadline_ = deadline;
    if (deadline == Instant::max() || (timer_ && timer_->due <= deadline)) return;
    if (timer_) Executor::current().cancel(*timer_);
    timer_ = Executor::current().call_at(deadline, [this] {
      timer_.reset();
      if (now() < deadline_) return expire_at(deadline_);
      error_code ignored;
      std::ignore = socket_.cancel(ignored);
    });
  }

  Socket socket_;
  Instant deadline_ = Instant::max();
  std::optional<Executor::Timer> timer_;
};

}  // namespace

std::unique_ptr<Stream> tcp_stream(AcceptedSocket socket) { return std::make_unique<TcpStream>(socket); }

struct Listener::Asio {
  Acceptor acceptor{EventLoop::current().context()};
  tcp::endpoint endpoint;
};

Result<std::unique_ptr<Listener>> Listener::open(const std::string& host, uint16_t port) {
  auto asio = std::make_unique<Asio>();
  Acceptor& acceptor = asio->acceptor;
  error_code error;
  const auto found =
      tcp::resolver(acceptor.get_executor()).resolve(host, std::to_string(port), tcp::resolver::passive, error);
  if (error || acceptor.open(found->endpoint().protocol(), error) ||
      acceptor.set_option(Acceptor::reuse_address(true), error) || acceptor.bind(found->endpoint(), error) ||
      acceptor.listen(Acceptor::max_listen_connections, error)) {
    return fail(Errc::io, "cannot listen on {}:{}: {}", host, port, error.message());
  }
  asio->endpoint = acceptor.local_endpoint();
  return std::unique_ptr<Listener>(new Listener(std::move(asio)));
}

Listener::Listener(std::unique_ptr<Asio> asio) : asio_(std::move(asio)) {}
Listener::~Listener() = default;

uint16_t Listener::port() const { return asio_->endpoint.port(); }

Task<Result<AcceptedSocket>> Listener::accept() {
  Socket socket(EventLoop::current().context());
  Completion accepted;
  co_await await_asio(accepted, [&](auto done) { asio_->acceptor.async_accept(socket, done); });
  if (!asio_->acceptor.is_open()) co_return fail(Errc::disconnected, "the listener is closed");
  if (accepted.error) co_return fail(Errc::io, "cannot accept a connection: {}", accepted.error.message());
  co_return AcceptedSocket{socket.release(), asio_->endpoint.address().is_v6()};
}

void Listener::close() { asio_->acceptor.close(); }

}  // namespace cairn::wire
