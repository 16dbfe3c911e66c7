#include "gateway/s3/fields/body.h"

#include "base/digest/md5.h"
#include "base/encoding.h"
#include "base/text.h"
#include "gateway/s3/fields/checksums.h"
#include "objects/intake.h"

namespace cairn::gateway {
namespace {

constexpr size_t kMd5Bytes = 16;

// What the client says of the body.
struct Promises {
  std::optional<std::string> md5 = {};
  std::optional<ChecksumAlgorithm> algorithm = {};
  std::optional<std::string> digest = {};
  bool digest_follows = false;  // in a trailer
};

Result<ChecksumAlgorithm> algorithm_of_trailer(std::string_view name) {
  for (const ChecksumAlgorithm algorithm : kChecksumAlgorithms) {
    if (equal_ignoring_case(name, checksum_header(algorithm))) return algorithm;
  }
  return fail(Errc::invalid_request, "x-amz-trailer must name one supported x-amz-checksum- header");
}

Result<Promises> promises_of(const Call& call, BodyChecksum kind) {
  Promises promises;
  if (const auto md5 = call.header("content-md5")) {
    promises.md5 = from_base64(*md5).value_or("");
    if (promises.md5->size() != kMd5Bytes) return fail(Errc::invalid_digest, "Content-MD5 must be 16 bytes in Base64");
  }
  if (kind == BodyChecksum::of_the_object) return promises;

  if (auto checksum = CAIRN_TRY_SYNC(checksum_in(call))) {
    promises.algorithm = checksum->algorithm;
    promises.digest = std::move(checksum->digest);
  }
  if (const auto trailer = call.header("x-amz-trailer")) {
    if (promises.algorithm) return fail(Errc::invalid_request, "a checksum may be a header or a trailer, not both");
    promises.algorithm = CAIRN_TRY_SYNC(algorithm_of_trailer(*trailer));
    promises.digest_follows = true;
  }
  if (kind == BodyChecksum::required && !promises.md5 && !promises.algorithm) {
    return fail(Errc::invalid_request, "this request needs Content-MD5 or an x-amz-checksum- header");
  }
  if (!promises.algorithm) promises.algorithm = CAIRN_TRY_SYNC(algorithm_in(call, "x-amz-sdk-checksum-algorithm"));
  return promises;
}

// `md5` and `digest` are looked at only where something was promised.
Result<void> verify(const Call& call, Promises promises, std::string_view md5, std::string_view digest) {
  if (promises.digest_follows) {
    const auto trailer = call.payload->trailer(checksum_header(*promises.algorithm));
    if (!trailer) return fail(Errc::malformed_trailer, "the trailer that x-amz-trailer announced is missing");
    promises.digest = CAIRN_TRY_SYNC(parse_checksum(*promises.algorithm, *trailer)).digest;
  }
  if (promises.md5 && promises.md5 != md5) return fail(Errc::bad_digest, "the body does not match its Content-MD5");
  if (promises.digest && promises.digest != digest) {
    return fail(Errc::bad_digest, "the body does not match its {} checksum", name_of(*promises.algorithm));
  }
  return {};
}

// Otherwise aws-chunked framing that x-amz-content-sha256 does not announce would be stored as if it were content.
Result<void> check_decoded_length(const Call& call, uint64_t received_bytes) {
  const auto length = call.header("x-amz-decoded-content-length");
  if (!length || parse_number<uint64_t>(*length) == received_bytes) return {};
  return fail(Errc::invalid_request,
              "the body has {} bytes, not x-amz-decoded-content-length; for chunks, name a STREAMING- mode in "
              "x-amz-content-sha256",
              received_bytes);
}

}  // namespace

Task<Result<objects::NewContent>> receive_body(Call& call, std::optional<ChecksumAlgorithm> required) {
  if (!call.header("content-length") && !call.header("transfer-encoding")) {
    co_return fail(Errc::missing_content_length, "the request needs Content-Length or Transfer-Encoding: chunked");
  }
  Promises promises = CAIRN_TRY(promises_of(call, BodyChecksum::optional));
  if (required && promises.algorithm.value_or(*required) != required) {
    co_return fail(Errc::invalid_request, "the upload was created with a {} checksum, and this part has a {}",
                   name_of(*required), name_of(*promises.algorithm));
  }
  const auto algorithm = required ? required : promises.algorithm;
  objects::NewContent received = CAIRN_TRY(co_await objects::receive(call.services.objects, *call.payload, algorithm));
  CAIRN_TRY(check_decoded_length(call, received.content.size()));
  CAIRN_TRY(verify(call, std::move(promises), received.content.md5(), objects::checksum_of(received.content).digest));
  co_return received;
}

Task<Result<std::string>> read_small_body(Call& call, BodyChecksum checksum_kind) {
  constexpr uint64_t kPieceBytes = 64_KiB;
  Promises promises = CAIRN_TRY(promises_of(call, checksum_kind));
  objects::Intake intake(*call.payload, call.services.objects.blobs.upload_budget);
  std::string body;
  while (std::max(body.size(), call.payload->declared_bytes().value_or(0)) <= wire::kMaxXmlBytes) {
    const Slice piece = CAIRN_TRY(co_await intake.next(kPieceBytes));
    body += text_of(piece.bytes);
    if (piece.size() > 0) continue;
    const std::string body_md5 = promises.md5 ? md5(bytes_of(body)) : "";
    const std::string digest = promises.algorithm ? checksum(*promises.algorithm, bytes_of(body)) : "";
    CAIRN_TRY(verify(call, std::move(promises), body_md5, digest));
    co_return body;
  }
  co_return fail(Errc::message_too_long, "the request's body may have at most {} bytes", wire::kMaxXmlBytes);
}

Task<Result<wire::XmlElement>> read_xml(Call& call, std::string_view root, BodyChecksum checksum) {
  co_return wire::XmlElement::parse(CAIRN_TRY(co_await read_small_body(call, checksum)), root);
}

}  // namespace cairn::gateway
