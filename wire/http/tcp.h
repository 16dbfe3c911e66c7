// TCP on the real event loop.
#pragma once

#include <memory>
#include <string>

#include "wire/http/stream.h"

namespace cairn::wire {

// A connection that belongs to no event loop yet, and so can be passed to any.
struct AcceptedSocket {
  int descriptor;
  bool is_ipv6;
};

// Takes the socket over, on the calling event loop.
std::unique_ptr<Stream> tcp_stream(AcceptedSocket socket);

// Used from the event loop that opened it.
class Listener {
 public:
  // Port 0 takes any free one.
  static Result<std::unique_ptr<Listener>> open(const std::string& host, uint16_t port);
  ~Listener();

  uint16_t port() const;

  // Errc::disconnected once closed.
  Task<Result<AcceptedSocket>> accept();
  void close();

 private:
  struct Asio;
  explicit Listener(std::unique_ptr<Asio> asio);

  std::unique_ptr<Asio> asio_;
};

}  // namespace cairn::wire
