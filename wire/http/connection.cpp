#include "wire/http/connection.h"

#include <fmt/format.h>

#include <boost/container/small_vector.hpp>

#include "base/async/executor.h"

namespace cairn::wire {
namespace {

// How long a client that was refused may go on sending its body, and still get to read the answer.
constexpr std::chrono::seconds kLinger{30};

std::string_view current_http_time() {
  static thread_local std::pair<std::chrono::sys_seconds, std::string> latest;
  const auto second = floor<std::chrono::seconds>(wall_time());
  if (latest.first != second) latest = {second, http_time(second)};
  return latest.second;
}

std::unexpected<Error> stalled() { return fail(Errc::disconnected, "the client stopped reading"); }

}  // namespace

Task<> Connection::serve(Handler& handler) {
  while (!last_exchange_) {
    status_ = 0;
    awaiting_request_ = true;
    Result<void> head = co_await reader_.read_head();
    awaiting_request_ = false;
    if (failed_with(head, Errc::disconnected)) co_return;
    co_await (head ? handler.handle(*this) : handler.refuse(*this, std::move(head.error())));
    if (!co_await finish_response()) co_return;
    last_exchange_ |= close_wanted_;
  }
  const bool client_is_done = reader_.ended() && !reader_.has_input();
  co_await stream_->close_gently(client_is_done ? now() : now() + kLinger);
}

void Connection::close_when_idle() {
  close_wanted_ = true;
  if (awaiting_request_ && !reader_.has_input()) abort();
}

Task<Result<void>> Connection::respond(const Response& response, std::string_view body) {
  begin_response(response, body.size());
  const Slice borrowed{nullptr, bytes_of(body).first(unsent_body_bytes_)};
  CAIRN_TRY(co_await send({&borrowed, 1}));
  co_return {};
}

void Connection::begin_response(const Response& response, uint64_t content_length) {
  status_ = response.status;
  const bool bodiless = status_ == 204 || status_ == 304;
  unsent_body_bytes_ = bodiless || request().method == Method::head ? 0 : content_length;
  last_exchange_ = close_wanted_ || !reader_.keep_alive() || !reader_.ended();

  // Some clients wait for this even when they have no body to send.
  unsent_head_ = reader_.owes_continue() && reader_.ended() ? RequestReader::kContinue : "";
  unsent_head_.append("HTTP/1.1 ").append(fmt::format_int(status_).c_str()).append(" ").append(reason_phrase(status_));
  unsent_head_.append("\r\nDate: ").append(current_http_time()).append("\r\n").append(response.header_lines());
  if (!bodiless) unsent_head_.append("Content-Length: ").append(fmt::format_int(content_length).c_str()).append("\r\n");
  unsent_head_.append(last_exchange_ ? "Connection: close\r\n\r\n" : "\r\n");
}

Task<Result<uint64_t>> Connection::send(std::span<const Slice> body, Instant deadline) {
  boost::container::small_vector<ConstBytes, 8> pieces;
  if (!unsent_head_.empty()) pieces.push_back(bytes_of(unsent_head_));
  for (const Slice& slice : body) {
    if (slice.size() > 0) pieces.push_back(slice.bytes);
  }

  uint64_t sent_bytes = 0;
  for (std::span<ConstBytes> rest(pieces.data(), pieces.size()); !rest.empty();) {
    size_t count = CAIRN_TRY(co_await stream_->write_some(rest, std::min(deadline, patience_end())));
    if (count == 0) {
      if (now() < deadline) co_return stalled();
      stalled_since_ = stalled_since_.value_or(deadline);
      break;
    }
    stalled_since_.reset();
    sent_bytes += count;
    for (; !rest.empty() && count >= rest.front().size(); rest = rest.subspan(1)) count -= rest.front().size();
    if (count > 0) rest.front() = rest.front().subspan(count);
  }
  const uint64_t head_bytes = std::min(sent_bytes, unsent_head_.size());
  unsent_head_.erase(0, head_bytes);
  unsent_body_bytes_ -= sent_bytes - head_bytes;
  co_return sent_bytes - head_bytes;
}

Task<Result<void>> Connection::wait_for_reader() {
  if (!CAIRN_TRY(co_await stream_->wait_for_room(patience_end()))) co_return stalled();
  co_return {};
}

Task<Result<void>> Connection::finish_response() {
  if (status_ == 0 || unsent_body_bytes_ > 0) co_return fail(Errc::disconnected, "the response is incomplete");
  if (!unsent_head_.empty()) CAIRN_TRY(co_await send({}));
  if (!CAIRN_TRY(co_await stream_->flush(patience_end()))) co_return stalled();
  co_return {};
}

Instant Connection::patience_end() const { return stalled_since_.value_or(now()) + timeouts_.stalled_reader; }

}  // namespace cairn::wire
