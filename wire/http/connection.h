// One client's HTTP/1.1 connection, and the exchange that is under way on it. Used from one event loop.
#pragma once

#include <memory>

#include "base/buffer.h"
#include "wire/http/request_reader.h"
#include "wire/http/response.h"

namespace cairn::wire {

class Connection;

class Handler {
 public:
  virtual ~Handler() = default;

  // Answers the connection's request. Returning before the whole body is sent aborts the connection, so that the client
  // cannot take what it has for all there is.
  virtual Task<> handle(Connection& connection) = 0;

  // Answers what could not be parsed as a request.
  virtual Task<> refuse(Connection& connection, Error error) = 0;
};

struct Timeouts {
  Duration idle;            // for a client that sends nothing
  Duration stalled_reader;  // for one that takes nothing
};

class Connection {
 public:
  Connection(std::unique_ptr<Stream> stream, Timeouts timeouts)
      : stream_(std::move(stream)), reader_(*stream_, timeouts.idle), timeouts_(timeouts) {}

  // Returns when the connection is over.
  Task<> serve(Handler& handler);

  // Ends the connection once the request under way, if any, has been answered.
  void close_when_idle();
  void abort() { stream_->abort(); }

  const Request& request() const { return reader_.request(); }
  ByteSource& body() { return reader_; }

  // The status of the response that has been begun, or 0.
  int status() const { return status_; }

  // A whole response. For HEAD the body is left out.
  Task<Result<void>> respond(const Response& response, std::string_view body = {});

  // Or one in steps. The head leaves with the first bytes of the body, or when the handler returns.
  void begin_response(const Response& response, uint64_t content_length);

  // Returns how many of the bytes were sent: all of them, unless `deadline` comes first.
  Task<Result<uint64_t>> send(std::span<const Slice> body, Instant deadline = Instant::max());

  // Returns once the client is ready for more.
  Task<Result<void>> wait_for_reader();

 private:
  Task<Result<void>> finish_response();
  Instant patience_end() const;

  std::unique_ptr<Stream> stream_;
  RequestReader reader_;
  Timeouts timeouts_;
  std::string unsent_head_;
  uint64_t unsent_body_bytes_ = 0;
  std::optional<Instant> stalled_since_;
  int status_ = 0;
  bool awaiting_request_ = false;
  bool close_wanted_ = false;
  bool last_exchange_ = false;
};

}  // namespace cairn::wire
