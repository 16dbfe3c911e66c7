#include "wire/http/request_parser.h"

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "base/text.h"

namespace cairn::wire {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using Text = boost::beast::string_view;

Method method_of(http::verb verb) {
  switch (verb) {
    case http::verb::get:
      return Method::get;
    case http::verb::head:
      return Method::head;
    case http::verb::put:
      return Method::put;
    case http::verb::post:
      return Method::post;
    case http::verb::delete_:
      return Method::delete_;
    case http::verb::options:
      return Method::options;
    default:
      return Method::other;
  }
}

// Lines with one name are one list (RFC 9110, section 5.3). Joined here, they cannot be signed as one value and acted
// on as another. `text` has room for the joined values.
void join_repeated(std::vector<Header>& headers, std::string& text) {
  for (auto first = headers.begin(); first != headers.end(); ++first) {
    const auto repeats = [&](const Header& other) { return other.name == first->name; };
    if (std::none_of(first + 1, headers.end(), repeats)) continue;
    const size_t start = text.size();
    text += first->value;
    for (auto other = first + 1; other != headers.end(); ++other) {
      if (repeats(*other)) text.append(",").append(other->value);
    }
    first->value = std::string_view(text).substr(start);
    headers.erase(std::remove_if(first + 1, headers.end(), repeats), headers.end());
  }
}

}  // namespace

class RequestParser::Beast final : public http::basic_parser<true> {
 public:
  // `text` has room for the whole head, so views of it stay valid while it grows.
  Beast(Request& request, std::string& text) : request_(request), text_(text) {
    header_limit(kMaxHeadBytes);
    body_limit(std::numeric_limits<uint64_t>::max());
  }

  MutableBytes room;
  bool is_http_1_1 = false;
  bool has_seen_chunk = false;

 private:
  std::string_view keep(Text part) {
    text_.append(part.data(), part.size());
    return std::string_view(text_).substr(text_.size() - part.size());
  }

  void on_request_impl(http::verb verb, Text method, Text target, int version, error_code& /*error*/) override {
    is_http_1_1 = version == 11;
    request_.method = method_of(verb);
    request_.method_name = keep(method);
    request_.target = keep(target);
  }

  void on_field_impl(http::field /*field*/, Text name, Text value, error_code& /*error*/) override {
    if (is_header_done()) return;
    const std::string_view kept_name = keep(name);
    for (char& letter : std::span(text_).last(name.size())) letter = to_lower(letter);
    request_.headers.push_back({kept_name, keep(value)});
  }

  size_t on_chunk_body_impl(uint64_t /*remaining*/, Text body, error_code& error) override {
    const size_t count = std::min(body.size(), room.size());
    std::copy_n(body.data(), count, room.data());
    room = room.subspan(count);
    if (count < body.size()) error = http::error::need_buffer;
    return count;
  }

  // A body with a length is read around the parser.
  size_t on_body_impl(Text /*body*/, error_code& /*error*/) override { return 0; }
  void on_response_impl(int /*status*/, Text /*reason*/, int /*version*/, error_code& /*error*/) override {}
  void on_header_impl(error_code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*length*/, error_code& /*error*/) override {}
  void on_chunk_header_impl(uint64_t /*size*/, Text /*extensions*/, error_code& /*error*/) override {
    has_seen_chunk = true;
  }
  void on_finish_impl(error_code& /*error*/) override {}

  Request& request_;
  std::string& text_;
};

struct RequestParser::State {
  std::string text;
  std::optional<Beast> beast;
};

RequestParser::RequestParser() : state_(std::make_unique<State>()) {}
RequestParser::~RequestParser() = default;

Result<void> RequestParser::parse_head(std::string_view head, Request& request) {
  request.headers.clear();
  state_->text.clear();
  state_->text.reserve(2 * head.size());
  Beast& beast = state_->beast.emplace(request, state_->text);
  error_code error;
  beast.put(boost::asio::buffer(head), error);
  if (error) return fail(Errc::bad_request, "the request is not valid HTTP: {}", error.message());
  if (request.headers.size() > kMaxHeaders) {
    return fail(Errc::header_section_too_large, "the request has more than {} headers", kMaxHeaders);
  }
  join_repeated(request.headers, state_->text);
  // Beast takes a request with another coding to have no body, and would parse that body as the next request.
  for (const Header& header : request.headers) {
    if (header.name != "transfer-encoding" || equal_ignoring_case(header.value, "chunked")) continue;
    if (equal_ignoring_case(header.value, "identity") && beast.content_length()) continue;
    return fail(Errc::not_implemented, "the only Transfer-Encoding that is supported is chunked");
  }
  return {};
}

// An HTTP/1.0 client would take a response that does not say "keep-alive" for the last, and wait for the close.
bool RequestParser::keep_alive() const { return state_->beast->is_http_1_1 && state_->beast->keep_alive(); }
bool RequestParser::chunked() const { return state_->beast->chunked(); }
bool RequestParser::done() const { return state_->beast->is_done(); }

std::optional<uint64_t> RequestParser::content_length() const {
  const auto length = state_->beast->content_length();
  return length ? std::optional(*length) : std::nullopt;
}

Result<RequestParser::Progress> RequestParser::parse_chunks(std::string_view input, MutableBytes into) {
  Beast& beast = *state_->beast;
  beast.eager(true);
  beast.room = into;
  error_code error;
  // Beast asserts that it never sees the start of an empty body twice without its end.
  constexpr std::string_view kEmptyBody = "0\r\n\r\n";
  const bool may_be_cut_short = !beast.has_seen_chunk && input.size() < kEmptyBody.size();
  const size_t consumed = input.empty() || may_be_cut_short ? 0 : beast.put(boost::asio::buffer(input), error);
  if (error && error != http::error::need_more && error != http::error::need_buffer) {
    return fail(Errc::bad_request, "the chunked body is not valid HTTP: {}", error.message());
  }
  return Progress{consumed, into.size() - beast.room.size()};
}

std::string_view reason_phrase(int status) { return http::obsolete_reason(http::int_to_status(status)); }

}  // namespace cairn::wire
