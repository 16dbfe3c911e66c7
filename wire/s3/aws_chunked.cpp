#include "wire/s3/aws_chunked.h"

#include <algorithm>

#include "base/text.h"

namespace cairn::wire {
namespace {

constexpr size_t kFramingReadBytes = 128;
constexpr size_t kMaxFramingBytes = 4_KiB;
constexpr std::string_view kLineEnd = "\r\n";

std::unexpected<Error> malformed_chunks(std::string_view what) {
  return fail(Errc::incomplete_body, "the aws-chunked body is malformed: {}", what);
}

bool is_listed(std::string_view names, std::string_view name) {
  return std::ranges::any_of(split_list(names), [&](std::string_view each) { return equal_ignoring_case(each, name); });
}

}  // namespace

Task<Result<size_t>> AwsChunked::read(MutableBytes into, Instant deadline) {
  while (state_ != State::data && state_ != State::ended) {
    if (CAIRN_TRY(parse_framing())) continue;
    if (body_.ended()) co_return malformed_chunks("it ends before its last chunk");
    if (buffered_.size() > kMaxFramingBytes)
      co_return malformed_chunks("a chunk's header or the trailers are too long");
    std::array<uint8_t, kFramingReadBytes> more;
    const size_t got = CAIRN_TRY(co_await body_.read(more, deadline));
    if (got == 0 && !body_.ended()) co_return 0;
    buffered_ += text_of(std::span(more).first(got));
  }
  if (state_ == State::ended) co_return 0;
  co_return co_await read_data(into.first(std::min(into.size(), chunk_bytes_left_)), deadline);
}

std::optional<std::string_view> AwsChunked::trailer(std::string_view name) const {
  const auto found = trailers_.find(name);
  if (found == trailers_.end()) return std::nullopt;
  return found->second;
}

Task<Result<size_t>> AwsChunked::read_data(MutableBytes into, Instant deadline) {
  size_t got = buffered_.copy(reinterpret_cast<char*>(into.data()), into.size());
  buffered_.erase(0, got);
  if (got == 0) got = CAIRN_TRY(co_await body_.read(into, deadline));
  if (got == 0 && body_.ended()) co_return malformed_chunks("it ends inside a chunk");
  if (chunk_hash_) chunk_hash_->update(into.first(got));
  chunk_bytes_left_ -= got;
  if (chunk_bytes_left_ == 0) {
    CAIRN_TRY(verify_chunk());
    state_ = State::data_end;
  }
  co_return got;
}

Result<bool> AwsChunked::parse_framing() {
  if (state_ == State::trailers) {
    if (!body_.ended()) return false;
    CAIRN_TRY_SYNC(parse_trailers());
    state_ = State::ended;
    return true;
  }
  const size_t line_bytes = buffered_.find(kLineEnd);
  if (line_bytes == std::string::npos) return false;
  if (state_ == State::size_line) {
    CAIRN_TRY_SYNC(begin_chunk(std::string_view(buffered_).substr(0, line_bytes)));
  } else {
    if (line_bytes != 0) return malformed_chunks("a chunk is longer than its header says");
    state_ = State::size_line;
  }
  buffered_.erase(0, line_bytes + kLineEnd.size());
  return true;
}

Result<void> AwsChunked::begin_chunk(std::string_view line) {
  const auto size = parse_number<uint64_t>(take_until(line, ';'), 16);
  if (!size) return malformed_chunks("a chunk's size is not a hexadecimal number");
  if (const auto& declared = options_.content_bytes;
      declared && (*size > *declared - content_bytes_ || (*size == 0 && content_bytes_ < *declared))) {
    return malformed_chunks("its chunks do not add up to x-amz-decoded-content-length");
  }
  content_bytes_ += *size;
  chunk_bytes_left_ = *size;
  if (options_.signatures) {
    chunk_signature_ = take_until(line, '=') == "chunk-signature" ? line : "";
    chunk_hash_.emplace(ChecksumAlgorithm::sha256);
  }
  state_ = *size > 0 ? State::data : State::trailers;
  return *size > 0 ? Result<void>() : verify_chunk();
}

Result<void> AwsChunked::verify_chunk() {
  if (!options_.signatures) return {};
  if (equal_in_constant_time(options_.signatures->next_chunk(chunk_hash_->finish()), chunk_signature_)) return {};
  return fail(Errc::signature_does_not_match, "a chunk does not match its signature");
}

// Clients differ over line ends and blank lines here.
Result<void> AwsChunked::parse_trailers() {
  std::string_view signature;
  for (std::string_view line : split_list(buffered_, '\n')) {
    if (!options_.has_trailers || !line.contains(':')) {
      return fail(Errc::malformed_trailer, "something other than an announced trailer follows the last chunk");
    }
    std::string name = to_lower(trim(take_until(line, ':')));
    if (name == "x-amz-trailer-signature") {
      signature = trim(line);
    } else if (!is_listed(options_.announced_trailers, name)) {
      return fail(Errc::malformed_trailer, "x-amz-trailer does not announce the trailer {}", name);
    } else if (!trailers_.emplace(std::move(name), trim(line)).second) {
      return fail(Errc::malformed_trailer, "a trailer is repeated");
    }
  }
  if (!options_.signatures || !options_.has_trailers) return {};
  std::string canonical;
  for (const auto& [name, value] : trailers_) canonical.append(name).append(":").append(value).append("\n");
  if (equal_in_constant_time(options_.signatures->trailer(canonical), signature)) return {};
  return fail(Errc::signature_does_not_match, "the trailers do not match their signature");
}

}  // namespace cairn::wire
