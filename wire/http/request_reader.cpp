#include "wire/http/request_reader.h"

#include "base/async/executor.h"
#include "base/text.h"

namespace cairn::wire {
namespace {

// A head and a small body arrive in one read. Larger reads go straight to the caller's memory.
constexpr size_t kHeadReadBytes = 8_KiB;
constexpr size_t kChunkedReadBytes = 64_KiB;

constexpr std::string_view kEndOfHead = "\r\n\r\n";

std::unexpected<Error> timed_out() {
  return fail(Errc::request_timeout, "the client sent nothing for too long in the middle of a request");
}

}  // namespace

Task<Result<void>> RequestReader::read_head() {
  request_.method = Method::other;
  request_.target = {};
  chunked_ = keep_alive_ = owes_continue_ = false;

  size_t head_bytes = 0;
  const Instant deadline = now() + idle_;
  for (size_t searched = 0;;) {
    while (input().starts_with("\r\n")) begin_ += 2;  // RFC 9112, section 2.2
    head_bytes = input().find(kEndOfHead, searched);
    if (head_bytes != std::string_view::npos || input().size() > kMaxHeadBytes) break;
    searched = input().size() - std::min(input().size(), kEndOfHead.size());
    if (CAIRN_TRY(co_await buffer_more(deadline, kHeadReadBytes)) > 0) continue;
    co_return has_input() ? timed_out() : fail(Errc::disconnected, "the connection is idle");
  }
  if (head_bytes > kMaxHeadBytes - kEndOfHead.size()) {
    co_return fail(Errc::header_section_too_large, "the request's headers take more than {} bytes", kMaxHeadBytes);
  }
  head_bytes += kEndOfHead.size();
  CAIRN_TRY(parser_.parse_head(input().substr(0, head_bytes), request_));
  begin_ += head_bytes;

  chunked_ = parser_.chunked();
  keep_alive_ = parser_.keep_alive();
  content_length_ = parser_.content_length();
  unread_bytes_ = content_length_.value_or(0);
  owes_continue_ = equal_ignoring_case(request_.header("expect").value_or(""), "100-continue");
  silence_ = {};
  co_return {};
}

// Only time spent waiting here counts as the client's silence: the server's own queues are not its fault.
Task<Result<size_t>> RequestReader::read(MutableBytes into, Instant deadline) {
  if (ended()) co_return 0;
  if (owes_continue_) CAIRN_TRY(co_await send_continue());
  const Instant started = now();
  deadline = std::min(deadline, started + idle_ - silence_);
  Result<size_t> got = co_await (chunked_ ? read_chunks(into, deadline) : read_body(into, deadline));
  if (failed_with(got, Errc::disconnected)) {
    co_return fail(Errc::incomplete_body, "the connection ended before the request's body did");
  }
  silence_ = got && *got == 0 && !ended() ? silence_ + (now() - started) : Duration();
  if (silence_ >= idle_) co_return timed_out();
  co_return got;
}

Task<Result<size_t>> RequestReader::read_body(MutableBytes into, Instant deadline) {
  into = into.first(std::min(into.size(), unread_bytes_));
  size_t got = 0;
  if (!has_input() && into.size() >= kHeadReadBytes) {
    got = CAIRN_TRY(co_await stream_.read_some(into, deadline));
  } else {
    if (!has_input()) CAIRN_TRY(co_await buffer_more(deadline, kHeadReadBytes));
    got = input().copy(reinterpret_cast<char*>(into.data()), into.size());
    begin_ += got;
  }
  unread_bytes_ -= got;
  co_return got;
}

Task<Result<size_t>> RequestReader::read_chunks(MutableBytes into, Instant deadline) {
  while (true) {
    const RequestParser::Progress progress = CAIRN_TRY(parser_.parse_chunks(input(), into));
    begin_ += progress.consumed_bytes;
    if (progress.produced_bytes > 0 || parser_.done()) co_return progress.produced_bytes;
    if (input().size() > kMaxHeadBytes) co_return fail(Errc::bad_request, "a chunk's header or trailer is too long");
    if (CAIRN_TRY(co_await buffer_more(deadline, kChunkedReadBytes)) == 0) co_return 0;
  }
}

Task<Result<size_t>> RequestReader::buffer_more(Instant deadline, size_t room_bytes) {
  std::memmove(buffer_.data(), input().data(), input().size());
  end_ -= std::exchange(begin_, 0);
  if (buffer_.size() < end_ + room_bytes) buffer_.resize(end_ + room_bytes);
  const size_t got =
      CAIRN_TRY(co_await stream_.read_some(mutable_bytes_of(buffer_).subspan(end_, room_bytes), deadline));
  end_ += got;
  co_return got;
}

Task<Result<void>> RequestReader::send_continue() {
  owes_continue_ = false;
  const Instant deadline = now() + idle_;
  for (ConstBytes rest = bytes_of(kContinue); !rest.empty();) {
    const size_t sent = CAIRN_TRY(co_await stream_.write_some({&rest, 1}, deadline));
    if (sent == 0) co_return timed_out();
    rest = rest.subspan(sent);
  }
  if (!CAIRN_TRY(co_await stream_.flush(deadline))) co_return timed_out();
  co_return {};
}

}  // namespace cairn::wire
