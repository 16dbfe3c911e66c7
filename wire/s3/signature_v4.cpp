#include "wire/s3/signature_v4.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"
#include "wire/http/request_parser.h"
#include "wire/s3/request_time.h"

namespace cairn::wire::v4 {
namespace {

constexpr int64_t kMaxExpirySeconds = 7 * 24 * 3600;
constexpr std::string_view kPayloadHashHeader = "x-amz-content-sha256";

// ACCESS_KEY/date/region/service/aws4_request
Result<void> parse_credential(std::string_view credential, Claim& claim, Errc malformed) {
  claim.access_key = take_until(credential, '/');
  claim.scope = credential;
  const std::string_view date = take_until(credential, '/');
  claim.region = take_until(credential, '/');
  if (claim.access_key.empty() || credential != "s3/aws4_request") {
    return fail(malformed, "the credential must read ACCESS_KEY/YYYYMMDD/REGION/s3/aws4_request");
  }
  if (date != std::string_view(claim.timestamp).substr(0, 8)) {
    return fail(malformed, "the credential's date is not the request's");
  }
  return {};
}

bool lists(std::string_view names, std::string_view name) {
  while (!names.empty()) {
    if (take_until(names, ';') == name) return true;
  }
  return false;
}

// Sorted, and of bounded number: each name costs a search of the headers, before anyone is authenticated.
Result<void> check_signed_names(std::string_view names) {
  std::string_view previous;
  for (size_t count = 1; !names.empty(); ++count) {
    const std::string_view name = take_until(names, ';');
    if (name <= previous) return fail(Errc::signature_does_not_match, "SignedHeaders must be sorted, without repeats");
    if (count > kMaxHeaders) {
      return fail(Errc::header_section_too_large, "SignedHeaders has more than {} names", kMaxHeaders);
    }
    previous = name;
  }
  return {};
}

// Otherwise whoever holds a presigned URL could turn a PUT into a copy, or attach what they like.
Result<void> check_signed_headers(const Request& request, const Claim& claim) {
  CAIRN_TRY_SYNC(check_signed_names(claim.signed_headers));
  for (const auto& [name, value] : request.headers) {
    const bool must_be_signed = name == "host" || (name.starts_with("x-amz-") && name != kPayloadHashHeader);
    if (must_be_signed && !lists(claim.signed_headers, name)) {
      return fail(Errc::access_denied, "the header {} is present but not signed", name);
    }
  }
  return {};
}

void append_canonical_query(std::string& out, const Query& query, bool presigned) {
  std::vector<std::pair<std::string, std::string>> encoded;
  for (const Query::Parameter& parameter : query.parameters) {
    if (presigned && parameter.name == "X-Amz-Signature") continue;
    encoded.emplace_back(uri_encoded(parameter.name, Slash::encode), uri_encoded(parameter.value, Slash::encode));
  }
  std::ranges::sort(encoded);
  for (std::string_view separator; const auto& [name, value] : encoded) {
    out.append(std::exchange(separator, "&")).append(name).append("=").append(value);
  }
}

void append_with_single_spaces(std::string& out, std::string_view value) {
  if (!value.contains("  ") && !value.contains('\t')) {
    out += value;
    return;
  }
  for (const char letter : value) {
    const bool blank = letter == ' ' || letter == '\t';
    if (!blank || out.back() != ' ') out += blank ? ' ' : letter;
  }
}

void append_canonical_headers(std::string& out, const Request& request, std::string_view names) {
  while (!names.empty()) {
    const std::string_view name = take_until(names, ';');
    append_with_single_spaces(out.append(name).append(":"), request.header(name).value_or(""));
    out += '\n';
  }
}

std::string signature_of(const HmacSha256& key, std::string_view text) {
  return to_hex(text_of(key.sign(bytes_of(text))));
}

}  // namespace

Result<Claim> parse_header_claim(const Request& request, std::string_view authorization, WallTime now) {
  Claim claim;
  const std::string_view stamp = request.header("x-amz-date").value_or(request.header("date").value_or(""));
  std::optional<WallTime> time = parse_compact_time(stamp);
  claim.timestamp = stamp;
  if (!time) {
    time = parse_http_time(stamp);
    claim.timestamp = compact_time(time.value_or(WallTime()));
  }
  CAIRN_TRY_SYNC(check_request_time(time, now));

  std::string_view credential;
  for (std::string_view fields = authorization.substr(kAlgorithm.size()); !fields.empty();) {
    std::string_view value = trim(take_until(fields, ','));
    const std::string_view name = take_until(value, '=');
    if (name == "Credential") credential = value;
    if (name == "SignedHeaders") claim.signed_headers = value;
    if (name == "Signature") claim.signature = value;
  }
  if (claim.signed_headers.empty() || claim.signature.empty()) {
    return fail(Errc::authorization_header_malformed, "Authorization needs Credential, SignedHeaders and Signature");
  }
  CAIRN_TRY_SYNC(parse_credential(credential, claim, Errc::authorization_header_malformed));
  CAIRN_TRY_SYNC(check_signed_headers(request, claim));
  claim.payload_hash = request.header(kPayloadHashHeader).value_or("");
  if (claim.payload_hash.empty()) return fail(Errc::invalid_request, "the header {} is missing", kPayloadHashHeader);
  return claim;
}

Result<Claim> parse_query_claim(const Request& request, const Query& query, WallTime now) {
  constexpr Errc kMalformed = Errc::authorization_query_parameters_error;
  Claim claim{.signed_headers = query.find("X-Amz-SignedHeaders").value_or(""),
              .signature = query.find("X-Amz-Signature").value_or(""),
              .payload_hash = query.find("X-Amz-Content-Sha256").value_or(kUnsignedPayload),
              .timestamp = std::string(query.find("X-Amz-Date").value_or("")),
              .presigned = true};
  const auto time = parse_compact_time(claim.timestamp);
  const auto lifetime = parse_number<int64_t>(query.find("X-Amz-Expires").value_or(""));
  if (query.find("X-Amz-Algorithm") != kAlgorithm || !time || !lifetime || claim.signed_headers.empty() ||
      claim.signature.empty()) {
    return fail(kMalformed,
                "a presigned URL needs X-Amz-Algorithm={}, and X-Amz-Credential, -Date, -Expires, "
                "-SignedHeaders and -Signature",
                kAlgorithm);
  }
  if (*lifetime < 0 || *lifetime > kMaxExpirySeconds) {
    return fail(kMalformed, "X-Amz-Expires must be from 0 to {} seconds", kMaxExpirySeconds);
  }
  CAIRN_TRY_SYNC(parse_credential(query.find("X-Amz-Credential").value_or(""), claim, kMalformed));
  if (*time > now + kMaxClockSkew) return fail(Errc::access_denied, "Request is not valid yet");
  if (now >= *time + std::chrono::seconds(*lifetime)) return request_expired();
  CAIRN_TRY_SYNC(check_signed_headers(request, claim));
  if (lists(claim.signed_headers, kPayloadHashHeader)) {
    claim.payload_hash = request.header(kPayloadHashHeader).value_or("");
  }
  return claim;
}

HmacSha256 signing_key(std::string_view secret, std::string_view scope) {
  HmacSha256 key(bytes_of("AWS4" + std::string(secret)));
  while (!scope.empty()) key = HmacSha256(key.sign(bytes_of(take_until(scope, '/'))));
  return key;
}

std::string sign(const HmacSha256& key, const Request& request, const Uri& uri, const Claim& claim) {
  std::string text;
  text.reserve(1_KiB);
  append_uri_encoded(text.append(request.method_name).append("\n"), uri.path, Slash::keep);
  append_canonical_query(text.append("\n"), uri.query, claim.presigned);
  append_canonical_headers(text.append("\n"), request, claim.signed_headers);
  text.append("\n").append(claim.signed_headers).append("\n").append(claim.payload_hash);
  const Sha256Digest request_hash = sha256(bytes_of(text));

  text.assign(kAlgorithm).append("\n").append(claim.timestamp).append("\n").append(claim.scope).append("\n");
  append_hex(text, text_of(request_hash));
  return signature_of(key, text);
}

ChunkSignatures::ChunkSignatures(const HmacSha256& key, const Claim& claim)
    : key_(key),
      timestamp_and_scope_(fmt::format("{}\n{}", claim.timestamp, claim.scope)),
      previous_(claim.signature) {}

std::string ChunkSignatures::next_chunk(std::string_view sha256) {
  static const std::string hash_of_nothing = sha256_hex("");
  previous_ = signature_of(key_, fmt::format("{}-PAYLOAD\n{}\n{}\n{}\n{}", kAlgorithm, timestamp_and_scope_, previous_,
                                             hash_of_nothing, to_hex(sha256)));
  return previous_;
}

std::string ChunkSignatures::trailer(std::string_view canonical_trailers) {
  return signature_of(key_, fmt::format("{}-TRAILER\n{}\n{}\n{}", kAlgorithm, timestamp_and_scope_, previous_,
                                        sha256_hex(canonical_trailers)));
}

std::string sha256_hex(std::string_view text) { return to_hex(text_of(sha256(bytes_of(text)))); }

}  // namespace cairn::wire::v4
