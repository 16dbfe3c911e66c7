// AWS Signature Version 2, with which boto3 still presigns URLs.
#pragma once

#include "base/time.h"
#include "wire/http/request.h"
#include "wire/s3/uri.h"

namespace cairn::wire::v2 {

inline constexpr std::string_view kScheme = "AWS ";

// What a request says about its signature, as views of that request.
struct Claim {
  std::string_view access_key;
  std::string_view signature;
  std::string_view date_line;  // the Date header or the Expires parameter, as it is signed
};

// Each also refuses a request that is too early or too late.
Result<Claim> parse_header_claim(const Request& request, std::string_view authorization, WallTime now);
Result<Claim> parse_query_claim(const Query& query, WallTime now);

// In Base64. `resource` is the raw path, beginning with the bucket however that was addressed.
std::string sign(std::string_view secret, const Request& request, std::string_view resource, const Query& query,
                 const Claim& claim);

}  // namespace cairn::wire::v2
