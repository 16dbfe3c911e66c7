#include "wire/s3/payload.h"

#include "base/digest/checksum.h"
#include "base/encoding.h"
#include "base/text.h"
#include "wire/s3/aws_chunked.h"

namespace cairn::wire {
namespace {

class PlainPayload final : public Payload {
 public:
  explicit PlainPayload(ByteSource& body) : body_(body) {}

  std::optional<uint64_t> declared_bytes() const override { return body_.declared_bytes(); }
  Task<Result<size_t>> read(MutableBytes into, Instant deadline) override { return body_.read(into, deadline); }
  bool ended() const override { return body_.ended(); }

 private:
  ByteSource& body_;
};

class HashedPayload final : public Payload {
 public:
  HashedPayload(ByteSource& body, std::string sha256) : body_(body), expected_(std::move(sha256)) {}

  std::optional<uint64_t> declared_bytes() const override { return body_.declared_bytes(); }
  bool ended() const override { return handed_over_ ? body_.ended() : verified_; }

  std::optional<std::string> hand_over_sha256() override {
    handed_over_ = true;
    return expected_;
  }

  Task<Result<size_t>> read(MutableBytes into, Instant deadline) override {
    if (handed_over_) co_return co_await body_.read(into, deadline);
    if (verified_) co_return 0;
    if (!hash_) hash_.emplace(ChecksumAlgorithm::sha256);
    const size_t got = CAIRN_TRY(co_await body_.read(into, deadline));
    hash_->update(into.first(got));
    if (!body_.ended()) co_return got;
    verified_ = hash_->finish() == expected_;
    if (!verified_) co_return sha256_mismatch();
    co_return got;
  }

 private:
  ByteSource& body_;
  std::string expected_;
  std::optional<Checksummer> hash_;  // made on the first read: most requests have no body to read
  bool verified_ = false;
  bool handed_over_ = false;
};

Result<std::unique_ptr<Payload>> open_chunked(ByteSource& body, const Request& request, AwsChunked::Options options) {
  if (const auto length = request.header("x-amz-decoded-content-length")) {
    options.content_bytes = parse_number<uint64_t>(*length);
    if (!options.content_bytes) return fail(Errc::invalid_argument, "x-amz-decoded-content-length is not a number");
  }
  options.announced_trailers = request.header("x-amz-trailer").value_or("");
  return std::make_unique<AwsChunked>(body, std::move(options));
}

}  // namespace

Result<std::unique_ptr<Payload>> open_payload(ByteSource& body, const Request& request, std::string_view mode,
                                              std::optional<v4::ChunkSignatures> signatures) {
  if (mode == v4::kUnsignedPayload) return std::make_unique<PlainPayload>(body);
  if (mode == "STREAMING-UNSIGNED-PAYLOAD-TRAILER") return open_chunked(body, request, {.has_trailers = true});

  const bool signed_trailers = mode == "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER";
  if (signed_trailers || mode == "STREAMING-AWS4-HMAC-SHA256-PAYLOAD") {
    if (!signatures) return fail(Errc::invalid_request, "signed chunks need a request with Signature Version 4");
    return open_chunked(body, request, {.signatures = std::move(signatures), .has_trailers = signed_trailers});
  }
  if (auto hash = from_hex(mode); hash && hash->size() == digest_bytes(ChecksumAlgorithm::sha256)) {
    return std::make_unique<HashedPayload>(body, std::move(*hash));
  }
  if (mode.starts_with("STREAMING-AWS4-ECDSA")) return fail(Errc::not_implemented, "SigV4A is not supported");
  return fail(Errc::invalid_argument, "x-amz-content-sha256 must be a SHA-256, UNSIGNED-PAYLOAD or a STREAMING- mode");
}

}  // namespace cairn::wire
