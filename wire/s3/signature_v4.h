// AWS Signature Version 4, for servers and clients alike.
#pragma once

#include <string>

#include "base/digest/hmac.h"
#include "base/time.h"
#include "wire/http/request.h"
#include "wire/s3/uri.h"

namespace cairn::wire::v4 {

inline constexpr std::string_view kAlgorithm = "AWS4-HMAC-SHA256";
inline constexpr std::string_view kUnsignedPayload = "UNSIGNED-PAYLOAD";

// What a request says about its signature, as views of that request.
struct Claim {
  std::string_view access_key;
  std::string_view scope;  // date/region/service/aws4_request
  std::string_view region;
  std::string_view signed_headers;
  std::string_view signature;
  std::string_view payload_hash;
  std::string timestamp;
  bool presigned = false;
};

// Each also refuses a request that is too early or too late, or that has an x-amz- header which it does not sign.
Result<Claim> parse_header_claim(const Request& request, std::string_view authorization, WallTime now);
Result<Claim> parse_query_claim(const Request& request, const Query& query, WallTime now);

HmacSha256 signing_key(std::string_view secret, std::string_view scope);

// In hexadecimal. `claim.signature` is not looked at.
std::string sign(const HmacSha256& key, const Request& request, const Uri& uri, const Claim& claim);

// The signatures of an aws-chunked body, each of which covers the one before.
class ChunkSignatures {
 public:
  ChunkSignatures(const HmacSha256& key, const Claim& claim);

  // `sha256` is the raw digest of the chunk's bytes.
  std::string next_chunk(std::string_view sha256);
  std::string trailer(std::string_view canonical_trailers);

 private:
  HmacSha256 key_;
  std::string timestamp_and_scope_;
  std::string previous_;
};

std::string sha256_hex(std::string_view text);

}  // namespace cairn::wire::v4
