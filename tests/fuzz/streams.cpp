// The parsers of a request's head and body.

#include <algorithm>
#include <set>

#include "base/text.h"
#include "tests/base/async/virtual_time.h"
#include "tests/fuzz/targets.h"
#include "tests/wire/scripted_stream.h"
#include "wire/http/request_reader.h"
#include "wire/http/response.h"
#include "wire/s3/aws_chunked.h"
#include "wire/s3/request_time.h"
#include "wire/s3/signature_v2.h"

namespace cairn::fuzz {
namespace {

using namespace std::chrono_literals;
using wire::Request;

constexpr size_t kUnsplit = 1_MiB;

// Differs from input to input, and is the same for one input.
size_t piece_bytes_for(std::string_view input) { return 2 + mix_bits(input.size()) % 15; }

void check_headers(const Request& request) {
  std::set<std::string_view> names;
  for (const auto& [name, value] : request.headers) {
    CAIRN_CHECK(wire::is_token(name) && name == to_lower(name) && names.insert(name).second);
    CAIRN_CHECK(!value.contains('\r') && !value.contains('\n') && !value.contains('\0'));
  }
}

// Everything about each request that was read whole.
Task<std::string> transcribe(std::string_view input, size_t piece_bytes) {
  auto client = wire::ScriptedClient::sending(input, piece_bytes);
  wire::ScriptedStream stream(client);
  wire::RequestReader reader(stream, 1s);
  std::string transcript;
  while (co_await reader.read_head()) {
    const Result<std::string> body = co_await read_to_end(reader, std::min(piece_bytes + 1, 8_KiB));
    if (!body) break;
    CAIRN_CHECK(reader.declared_bytes().value_or(body->size()) == body->size());
    const Request& request = reader.request();
    check_headers(request);
    transcript += fmt::format("{} {} {}\n", request.method_name, request.target, reader.keep_alive());
    for (const auto& [name, value] : request.headers) transcript += fmt::format("{}: {}\n", name, value);
    transcript += fmt::format("{} {}\n", body->size(), *body);
  }
  co_return transcript;
}

// The content and its trailer, or nothing if the body is refused.
Task<std::optional<std::string>> decode(std::string_view input, size_t piece_bytes, wire::AwsChunked::Options options) {
  const std::optional<uint64_t> declared = options.content_bytes;
  wire::PiecewiseBody body(input, piece_bytes);
  wire::AwsChunked payload(body, std::move(options));
  Result<std::string> content = co_await read_to_end(payload, std::min(piece_bytes + 1, 1_KiB));
  if (!content) co_return std::nullopt;
  CAIRN_CHECK(body.ended() && declared.value_or(content->size()) == content->size());
  co_return content->append(payload.trailer("sum").value_or(""));
}

std::string in_chunks(std::string_view content, size_t chunk_bytes) {
  std::string body;
  for (size_t at = 0; at < content.size(); at += chunk_bytes) {
    const std::string_view chunk = content.substr(at, chunk_bytes);
    body += fmt::format("{:x}\r\n{}\r\n", chunk.size(), chunk);
  }
  return body + "0\r\n\r\n";
}

// A claim that is accepted signs the host and every x-amz- header, so that changing one changes the signature.
void check_v4(const wire::v4::Claim& claim, Request request, const wire::Uri& uri) {
  CAIRN_CHECK(!claim.access_key.empty() && !claim.signature.empty() && claim.scope.ends_with("/s3/aws4_request"));
  CAIRN_CHECK(claim.scope.starts_with(claim.timestamp.substr(0, 8)));
  const HmacSha256 key(bytes_of("key"));
  const std::string signature = wire::v4::sign(key, request, uri, claim);
  for (auto& [name, value] : request.headers) {
    if (name != "host" && (!name.starts_with("x-amz-") || name == "x-amz-content-sha256")) continue;
    const std::string_view original = std::exchange(value, "\x01");
    CAIRN_CHECK(wire::v4::sign(key, request, uri, claim) != signature);
    value = original;
  }
}

void check_v2(const wire::v2::Claim& claim, Request request, const wire::Uri& uri) {
  CAIRN_CHECK(!claim.access_key.empty() && !claim.signature.empty());
  const auto sign = [&] { return wire::v2::sign("key", request, uri.raw_path, uri.query, claim); };
  const std::string signature = sign();
  for (auto& [name, value] : request.headers) {
    if (!name.starts_with("x-amz-") && name != "content-type" && name != "content-md5") continue;
    const std::string_view original = std::exchange(value, "\x01");
    CAIRN_CHECK(sign() != signature);
    value = original;
  }
}

}  // namespace

// How the bytes are split makes no difference to the requests.
void http(std::string_view input) {
  VirtualTime loop;
  const std::string whole = loop.run(transcribe(input, kUnsplit));
  CAIRN_CHECK(loop.run(transcribe(input, 1)) == whole);
  CAIRN_CHECK(loop.run(transcribe(input, piece_bytes_for(input))) == whole);
}

// The same for chunks. No signature can be guessed, and any content comes back as it was.
void aws_chunked(std::string_view input) {
  VirtualTime loop;
  input = input.substr(0, 4_KiB);  // beyond this, framing is refused at a point that depends on the reads
  const size_t piece_bytes = piece_bytes_for(input);
  for (const auto declared : {std::optional<uint64_t>(), std::optional<uint64_t>(4)}) {
    const wire::AwsChunked::Options options{
        .has_trailers = true, .announced_trailers = "sum", .content_bytes = declared};
    CAIRN_CHECK(loop.run(decode(input, piece_bytes, options)) == loop.run(decode(input, kUnsplit, options)));
  }
  const wire::v4::ChunkSignatures signatures(HmacSha256(bytes_of(input)), {});
  CAIRN_CHECK(!loop.run(decode(input, kUnsplit, {.signatures = signatures})));
  CAIRN_CHECK(loop.run(decode(in_chunks(input, piece_bytes * 5), piece_bytes * 3, {})) == input);
}

// The input is a request's head, from the first moment of 2030.
void claims(std::string_view input) {
  constexpr WallTime kNow = std::chrono::sys_days(2030y / 1 / 1);
  wire::RequestParser parser;
  Request request;
  if (!parser.parse_head(input, request)) return;
  const Result<wire::Uri> uri = wire::Uri::parse(request.target);
  if (!uri) return;

  const std::string_view authorization = request.header("authorization").value_or("");
  const auto v4_claim = [&](WallTime time) {
    return authorization.starts_with(wire::v4::kAlgorithm) ? wire::v4::parse_header_claim(request, authorization, time)
                                                           : wire::v4::parse_query_claim(request, uri->query, time);
  };
  if (const auto claim = v4_claim(kNow)) {
    check_v4(*claim, request, *uri);
    CAIRN_CHECK(!v4_claim(kNow + 7 * 24h + wire::kMaxClockSkew));
  }
  const auto v2_claim = authorization.starts_with(wire::v2::kScheme)
                            ? wire::v2::parse_header_claim(request, authorization, kNow)
                            : wire::v2::parse_query_claim(uri->query, kNow);
  if (v2_claim) check_v2(*v2_claim, request, *uri);
}

}  // namespace cairn::fuzz
