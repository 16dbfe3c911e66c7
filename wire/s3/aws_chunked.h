// Decodes the aws-chunked content coding, in chunks of any size. Used from one event loop.
//
//   SIZE[;chunk-signature=HEX] CRLF DATA CRLF ... 0[;chunk-signature=HEX] CRLF [NAME:VALUE CRLF ...] CRLF
#pragma once

#include <map>

#include "base/digest/checksum.h"
#include "wire/s3/payload.h"

namespace cairn::wire {

class AwsChunked final : public Payload {
 public:
  struct Options {
    std::optional<v4::ChunkSignatures> signatures = {};
    bool has_trailers = false;
    std::string_view announced_trailers = {};  // as in x-amz-trailer; any other would go unchecked, and is refused
    std::optional<uint64_t> content_bytes = {};
  };

  AwsChunked(ByteSource& body, Options options) : body_(body), options_(std::move(options)) {}

  std::optional<uint64_t> declared_bytes() const override { return options_.content_bytes; }
  Task<Result<size_t>> read(MutableBytes into, Instant deadline) override;
  bool ended() const override { return state_ == State::ended; }
  std::optional<std::string_view> trailer(std::string_view name) const override;

 private:
  enum class State { size_line, data, data_end, trailers, ended };

  Task<Result<size_t>> read_data(MutableBytes into, Instant deadline);

  // Consumes the framing that has been buffered. False if it needs more.
  Result<bool> parse_framing();
  Result<void> begin_chunk(std::string_view line);
  Result<void> verify_chunk();
  Result<void> parse_trailers();

  ByteSource& body_;
  Options options_;
  State state_ = State::size_line;
  std::string buffered_;
  uint64_t chunk_bytes_left_ = 0;
  uint64_t content_bytes_ = 0;
  std::string chunk_signature_;
  std::optional<Checksummer> chunk_hash_;
  std::map<std::string, std::string, std::less<>> trailers_;
};

}  // namespace cairn::wire
