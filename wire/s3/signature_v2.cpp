#include "wire/s3/signature_v2.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/digest/hmac.h"
#include "base/encoding.h"
#include "base/text.h"
#include "wire/s3/request_time.h"

namespace cairn::wire::v2 {
namespace {

// The only parameters that this version signs, beside those that begin with "response-".
constexpr auto kSignedParameters = std::to_array<std::string_view>(
    {"accelerate",  "acl",      "analytics",   "cors",           "delete",       "inventory",
     "lifecycle",   "location", "logging",     "metrics",        "notification", "object-lock",
     "partNumber",  "policy",   "replication", "requestPayment", "restore",      "select",
     "select-type", "tagging",  "torrent",     "uploadId",       "uploads",      "versionId",
     "versioning",  "versions", "website"});

std::string canonical_headers(const Request& request) {
  std::map<std::string_view, std::string_view> values;
  for (const auto& [name, value] : request.headers) {
    if (name.starts_with("x-amz-")) values.emplace(name, value);
  }
  std::string text;
  for (const auto& [name, value] : values) text.append(name).append(":").append(value).append("\n");
  return text;
}

std::string canonical_query(const Query& query) {
  std::multimap<std::string_view, const Query::Parameter*> sorted;
  for (const Query::Parameter& parameter : query.parameters) {
    if (parameter.name.starts_with("response-") || std::ranges::count(kSignedParameters, parameter.name) > 0) {
      sorted.emplace(parameter.name, &parameter);
    }
  }
  std::string text;
  for (const auto& [name, parameter] : sorted) {
    text.append(text.empty() ? "?" : "&").append(name);
    if (!parameter->value.empty()) text.append("=").append(parameter->value);
  }
  return text;
}

}  // namespace

Result<Claim> parse_header_claim(const Request& request, std::string_view authorization, WallTime now) {
  std::string_view rest = authorization.substr(kScheme.size());
  Claim claim{.access_key = take_until(rest, ':'), .signature = rest, .date_line = request.header("date").value_or("")};
  if (claim.access_key.empty() || claim.signature.empty()) {
    return fail(Errc::invalid_argument, "Authorization must read AWS ACCESS_KEY:SIGNATURE");
  }
  const auto amz_date = request.header("x-amz-date");
  CAIRN_TRY_SYNC(check_request_time(parse_http_time(amz_date.value_or(claim.date_line)), now));
  if (amz_date) claim.date_line = {};
  return claim;
}

Result<Claim> parse_query_claim(const Query& query, WallTime now) {
  const Claim claim{.access_key = query.find("AWSAccessKeyId").value_or(""),
                    .signature = query.find("Signature").value_or(""),
                    .date_line = query.find("Expires").value_or("")};
  const auto expires = parse_number<int64_t>(claim.date_line);
  if (claim.access_key.empty() || claim.signature.empty() || !expires) {
    return fail(Errc::access_denied, "a presigned URL needs AWSAccessKeyId, Expires and Signature");
  }
  if (to_unix_ms(now) / 1000 >= *expires) return request_expired();
  return claim;
}

std::string sign(std::string_view secret, const Request& request, std::string_view resource, const Query& query,
                 const Claim& claim) {
  const std::string text =
      fmt::format("{}\n{}\n{}\n{}\n{}{}{}", request.method_name, request.header("content-md5").value_or(""),
                  request.header("content-type").value_or(""), claim.date_line, canonical_headers(request), resource,
                  canonical_query(query));
  return to_base64(hmac_sha1(bytes_of(secret), bytes_of(text)));
}

}  // namespace cairn::wire::v2
