#include "gateway/auth/authenticator.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "gateway/routes.h"

namespace cairn::gateway {
namespace {

namespace v2 = wire::v2;
namespace v4 = wire::v4;

constexpr size_t kMaxSigningKeys = 4096;

constexpr auto kV2Parameters = std::to_array<std::string_view>({"AWSAccessKeyId", "Expires", "Signature"});
constexpr auto kV4Parameters = std::to_array<std::string_view>(
    {"X-Amz-Algorithm", "X-Amz-Credential", "X-Amz-Date", "X-Amz-Expires", "X-Amz-SignedHeaders", "X-Amz-Signature"});

std::unexpected<Error> mismatch() {
  return fail(Errc::signature_does_not_match,
              "The request signature we calculated does not match the signature you provided. Check your key and "
              "signing method.");
}

// A presigned URL may carry x-amz- headers as parameters, and they mean the same there.
Result<void> adopt_header_parameters(Call& call) {
  for (auto& [name, value] : call.uri.query.parameters) {
    if (std::ranges::count(kV4Parameters, name) > 0 || !to_lower(name).starts_with("x-amz-")) continue;
    if (!wire::is_token(name)) return fail(Errc::invalid_argument, "the parameter {} is no header's name", name);
    // Version 2 signs headers as lines, so a line break would let one value swallow the signed headers after it.
    if (value.find_first_of("\r\n") != std::string::npos) {
      return fail(Errc::invalid_argument, "the parameter {} holds a line break, which no header can", name);
    }
    name = to_lower(name);
    // Current SDKs presign the CRC of an empty body, whatever will be sent.
    if (name == "x-amz-sdk-checksum-algorithm" || (name == "x-amz-checksum-crc32" && value == "AAAAAA==")) continue;
    const auto header = call.header(name);
    if (header && header != value) return fail(Errc::access_denied, "the header {} differs from the URL's", name);
    if (!header) call.request.headers.push_back({name, value});
  }
  return {};
}

Result<void> open_payload(Call& call, std::string_view signed_mode, std::optional<v4::ChunkSignatures> signatures) {
  std::string_view mode = signed_mode;
  if (mode == v4::kUnsignedPayload) {
    // Without Signature Version 4, boto3 sends chunks and names no mode.
    const bool chunked = call.header("x-amz-decoded-content-length") && call.header("x-amz-trailer");
    mode = call.header("x-amz-content-sha256").value_or(chunked ? "STREAMING-UNSIGNED-PAYLOAD-TRAILER" : mode);
  }
  call.payload = CAIRN_TRY_SYNC(wire::open_payload(call.connection.body(), call.request, mode, std::move(signatures)));
  return {};
}

Task<Result<void>> verify_v2(Call& call, v2::Claim claim) {
  if (call.bucket_name == kSystemBucket) {
    co_return fail(Errc::invalid_request, "sign this request with {}: version 2 does not cover its parameters",
                   v4::kAlgorithm);
  }
  CAIRN_TRY(adopt_header_parameters(call));
  record::AccessKey key = CAIRN_TRY(co_await call.services.users.find_key(claim.access_key));
  const std::string resource = (call.is_virtual_hosted ? "/" + call.bucket_name : "") + std::string(call.uri.raw_path);
  const auto signs = [&](std::string_view path) {
    return equal_in_constant_time(v2::sign(key.secret(), call.request, path, call.uri.query, claim), claim.signature);
  };
  // Clients differ over whether a bucket's path ends with a slash.
  const bool names_bucket = !call.bucket_name.empty() && call.key.empty();
  if (!signs(resource) && !(names_bucket && signs("/" + call.bucket_name + "/"))) co_return mismatch();
  call.user = std::move(*key.mutable_user());
  co_return open_payload(call, v4::kUnsignedPayload, std::nullopt);
}

}  // namespace

bool is_signing_parameter(std::string_view name) {
  return std::ranges::count(kV2Parameters, name) > 0 || std::ranges::count(kV4Parameters, name) > 0 ||
         name == "content-type" || name == "content-md5";
}

Task<Result<void>> Authenticator::authenticate(Call& call) {
  const std::optional<std::string_view> authorization = call.header("authorization");
  const bool presigned_v4 = call.parameter("X-Amz-Credential") || call.parameter("X-Amz-Signature");
  const bool presigned_v2 = call.parameter("AWSAccessKeyId") || call.parameter("Signature");
  if (int{authorization.has_value()} + int{presigned_v4} + int{presigned_v2} > 1) {
    co_return fail(Errc::invalid_argument, "a request may be signed in only one way");
  }
  if (presigned_v4) {
    co_return co_await verify_v4(call, CAIRN_TRY(v4::parse_query_claim(call.request, call.uri.query, wall_time())));
  }
  if (presigned_v2) {
    co_return co_await verify_v2(call, CAIRN_TRY(v2::parse_query_claim(call.uri.query, wall_time())));
  }
  if (!authorization) co_return {};
  if (authorization->starts_with(v4::kAlgorithm)) {
    co_return co_await verify_v4(call, CAIRN_TRY(v4::parse_header_claim(call.request, *authorization, wall_time())));
  }
  if (authorization->starts_with(v2::kScheme)) {
    co_return co_await verify_v2(call, CAIRN_TRY(v2::parse_header_claim(call.request, *authorization, wall_time())));
  }
  co_return fail(Errc::invalid_argument, "Authorization must begin with {} or AWS", v4::kAlgorithm);
}

Task<Result<void>> Authenticator::verify_v4(Call& call, v4::Claim claim) {
  record::AccessKey key = CAIRN_TRY(co_await call.services.users.find_key(claim.access_key));
  const HmacSha256& hmac = signing_key(claim, key.secret());
  if (!equal_in_constant_time(v4::sign(hmac, call.request, call.uri, claim), claim.signature)) co_return mismatch();
  call.user = std::move(*key.mutable_user());
  call.signed_region = claim.region;
  CAIRN_TRY(adopt_header_parameters(call));

  std::optional<v4::ChunkSignatures> signatures;
  if (claim.payload_hash.starts_with("STREAMING-AWS4")) signatures.emplace(hmac, claim);
  co_return open_payload(call, claim.payload_hash, std::move(signatures));
}

// The secret is looked up for every request, so a key that is removed stops working at once.
const HmacSha256& Authenticator::signing_key(const v4::Claim& claim, const std::string& secret) {
  const auto known = signing_keys_.find(claim.access_key);
  if (known != signing_keys_.end() && known->second.scope == claim.scope && known->second.secret == secret) {
    return known->second.key;
  }
  if (signing_keys_.size() >= kMaxSigningKeys) signing_keys_.clear();
  SigningKey made{secret, std::string(claim.scope), v4::signing_key(secret, claim.scope)};
  return signing_keys_.insert_or_assign(std::string(claim.access_key), std::move(made)).first->second.key;
}

}  // namespace cairn::gateway
