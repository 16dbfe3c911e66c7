#include "gateway/header_rules.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace cairn::gateway {
namespace {

// A name that ends with a hyphen stands for all that begin with it.
constexpr auto kAllowed = std::to_array<std::string_view>({
    "x-amz-content-sha256",
    "x-amz-date",
    "x-amz-meta-",
    "x-amz-checksum-crc32",
    "x-amz-checksum-crc32c",
    "x-amz-checksum-crc64nvme",
    "x-amz-checksum-sha1",
    "x-amz-checksum-sha256",
    "x-amz-checksum-algorithm",
    "x-amz-checksum-mode",
    "x-amz-checksum-type",
    "x-amz-sdk-",
    "x-amz-trailer",
    "x-amz-decoded-content-length",
    "x-amz-tagging",
    "x-amz-tagging-directive",
    "x-amz-metadata-directive",
    "x-amz-mp-object-size",
    "x-amz-website-redirect-location",
    "x-amz-expected-bucket-owner",
    "x-amz-source-expected-bucket-owner",
    "x-amz-security-token",
    // These say nothing about what to do, or have nothing to act on here.
    "x-amz-api-version",
    "x-amz-bypass-governance-retention",
    "x-amz-cf-id",
    "x-amz-request-payer",
    "x-amz-te",
    "x-amz-user-agent",
});

struct RouteHeader {
  std::string_view name;
  unsigned needs;  // honours_none: no write honours it
};

constexpr auto kRouteHeaders = std::to_array<RouteHeader>({
    {"if-match", honours_if_match},
    {"if-none-match", honours_if_none_match},
    {"if-modified-since", honours_none},
    {"if-unmodified-since", honours_none},
    {"content-range", honours_none},
    {"x-amz-copy-source", honours_copy_source},
    {"x-amz-copy-source-if-", honours_copy_source},
    {"x-amz-copy-source-range", honours_copy_range},
});

// Headers of which only the values that ask for what cairn does anyway are honoured.
struct ValueHeader {
  std::string_view name;
  std::string_view honoured;
  std::string_view valid_at_s3;
  Errc otherwise;
};

constexpr auto kValueHeaders = std::to_array<ValueHeader>({
    {"x-amz-acl", "private,bucket-owner-full-control,bucket-owner-read",
     "public-read,public-read-write,authenticated-read,aws-exec-read,log-delivery-write", Errc::invalid_argument},
    {"x-amz-storage-class", "STANDARD",
     "STANDARD_IA,ONEZONE_IA,INTELLIGENT_TIERING,REDUCED_REDUNDANCY,GLACIER,GLACIER_IR,DEEP_ARCHIVE,EXPRESS_ONEZONE",
     Errc::invalid_storage_class},
    {"x-amz-object-ownership", "BucketOwnerEnforced", "BucketOwnerPreferred,ObjectWriter", Errc::invalid_argument},
    {"x-amz-bucket-object-lock-enabled", "false", "true", Errc::invalid_argument},
});

bool stands_for(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('-') ? name.starts_with(pattern) : name == pattern;
}

bool is_among(std::string_view values, std::string_view value) {
  return std::ranges::any_of(split_list(values),
                             [&](std::string_view each) { return equal_ignoring_case(each, value); });
}

std::unexpected<Error> unsupported(std::string_view name, const Route& route) {
  return fail(Errc::not_implemented, "cairn does not support the header {} on {}", name, route.operation);
}

Result<void> check_write_header(const wire::Header& header, const Route& route) {
  for (const auto& [name, needs] : kRouteHeaders) {
    if (stands_for(name, header.name))
      return (route.honours & needs) != 0 ? Result<void>() : unsupported(header.name, route);
  }
  const auto allows = [&](std::string_view pattern) { return stands_for(pattern, header.name); };
  if (!header.name.starts_with("x-amz-") || std::ranges::any_of(kAllowed, allows)) return {};

  const auto* rule = std::ranges::find(kValueHeaders, header.name, &ValueHeader::name);
  if (rule == kValueHeaders.end()) return unsupported(header.name, route);
  if (header.value.empty() || is_among(rule->honoured, header.value)) return {};
  return fail(is_among(rule->valid_at_s3, header.value) ? Errc::not_implemented : rule->otherwise,
              "cairn does not support {}: {}; it takes {}", header.name, header.value, rule->honoured);
}

}  // namespace

Result<void> check_headers(const Call& call, const Route& route) {
  const bool is_read = route.method == wire::Method::get || route.method == wire::Method::head;
  for (const wire::Header& header : call.request.headers) {
    if (!is_read) CAIRN_TRY_SYNC(check_write_header(header, route));
    // The client would believe that the object was encrypted with its key.
    if (header.name.starts_with("x-amz-server-side-encryption")) return unsupported(header.name, route);
  }
  return {};
}

}  // namespace cairn::gateway
