// The receiving half of an HTTP connection: one request's head, then its body. Used from one event loop.
#pragma once

#include "base/byte_source.h"
#include "wire/http/request_parser.h"
#include "wire/http/stream.h"

namespace cairn::wire {

class RequestReader final : public ByteSource {
 public:
  // A client may keep the reader waiting for `idle` at a stretch, and take that long over a head.
  RequestReader(Stream& stream, Duration idle) : stream_(stream), idle_(idle) {}

  // Errc::disconnected if no request came. The last request's body must have ended.
  Task<Result<void>> read_head();

  const Request& request() const { return request_; }
  bool keep_alive() const { return keep_alive_; }

  // Whether any part of a request that has not been parsed has arrived.
  bool has_input() const { return !input().empty(); }

  // Whether the client is waiting for "100 Continue". The first read sends it.
  bool owes_continue() const { return owes_continue_; }
  static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";

  // The body. Without Content-Length or chunking it is empty, and declares nothing.
  std::optional<uint64_t> declared_bytes() const override { return content_length_; }
  Task<Result<size_t>> read(MutableBytes into, Instant deadline) override;
  bool ended() const override { return chunked_ ? parser_.done() : unread_bytes_ == 0; }

 private:
  std::string_view input() const { return std::string_view(buffer_).substr(begin_, end_ - begin_); }
  Task<Result<size_t>> buffer_more(Instant deadline, size_t room_bytes);
  Task<Result<size_t>> read_body(MutableBytes into, Instant deadline);
  Task<Result<size_t>> read_chunks(MutableBytes into, Instant deadline);
  Task<Result<void>> send_continue();

  Stream& stream_;
  Duration idle_;
  std::string buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  RequestParser parser_;
  Request request_;
  std::optional<uint64_t> content_length_;
  uint64_t unread_bytes_ = 0;
  Duration silence_ = {};
  bool chunked_ = false;
  bool keep_alive_ = false;
  bool owes_continue_ = false;
};

}  // namespace cairn::wire
