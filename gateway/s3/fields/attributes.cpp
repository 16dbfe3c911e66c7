#include "gateway/s3/fields/attributes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace cairn::gateway {
namespace {

using objects::record::Pair;

constexpr std::string_view kUserPrefix = "x-amz-meta-";

struct StoredHeader {
  std::string_view name;
  std::string_view spelling;
  std::string_view override_parameter = {};
  bool guides_caches = false;
  std::string_view fallback = {};
};

constexpr auto kStoredHeaders = std::to_array<StoredHeader>({
    {"content-type", "Content-Type", "response-content-type", false, "binary/octet-stream"},
    {"cache-control", "Cache-Control", "response-cache-control", true},
    {"content-disposition", "Content-Disposition", "response-content-disposition"},
    {"content-encoding", "Content-Encoding", "response-content-encoding"},
    {"content-language", "Content-Language", "response-content-language"},
    {"expires", "Expires", "response-expires", true},
    {"x-amz-website-redirect-location", "x-amz-website-redirect-location"},
});

// aws-chunked describes how the body travelled, not the object.
std::string without_aws_chunked(std::string_view encodings) {
  std::vector<std::string_view> kept = split_list(encodings);
  const auto removed =
      std::erase_if(kept, [](std::string_view each) { return equal_ignoring_case(each, "aws-chunked"); });
  return removed == 0 ? std::string(encodings) : fmt::to_string(fmt::join(kept, ","));
}

}  // namespace

Result<objects::record::Attributes> attributes_in(const Call& call) {
  objects::record::Attributes attributes;
  for (const auto& [name, value] : call.request.headers) {
    if (name.starts_with(kUserPrefix)) {
      add_pair(*attributes.mutable_user_metadata(), name.substr(kUserPrefix.size()), value);
    } else if (std::ranges::count(kStoredHeaders, name, &StoredHeader::name) > 0) {
      const std::string stored = name == "content-encoding" ? without_aws_chunked(value) : std::string(value);
      if (!stored.empty()) add_pair(*attributes.mutable_headers(), name, stored);
    }
  }
  const auto tags = wire::Query::parse(call.header("x-amz-tagging").value_or(""));
  if (!tags) return fail(Errc::invalid_argument, "x-amz-tagging must be URL-encoded, as in a=1&b=2");
  for (const auto& [name, value] : tags->parameters) add_pair(*attributes.mutable_tags(), name, value);
  CAIRN_TRY_SYNC(objects::check_attributes(attributes));
  sort_by_name(*attributes.mutable_tags());
  return attributes;
}

void add_attributes(wire::Response& response, const objects::record::Attributes& attributes, const Call& call,
                    bool validators_only) {
  for (const StoredHeader& header : kStoredHeaders) {
    if (validators_only && !header.guides_caches) continue;
    const auto stored = std::ranges::find(attributes.headers(), header.name, &Pair::name);
    std::string_view value = stored != attributes.headers().end() ? std::string_view(stored->value()) : header.fallback;
    if (!header.override_parameter.empty()) value = call.parameter(header.override_parameter).value_or(value);
    if (!value.empty()) response.add(header.spelling, value);
  }
  if (validators_only) return;
  for (const Pair& pair : attributes.user_metadata())
    response.add(std::string(kUserPrefix) + pair.name(), pair.value());
  if (!attributes.tags().empty()) response.add("x-amz-tagging-count", std::to_string(attributes.tags_size()));
}

void add_pair(objects::Pairs& pairs, std::string_view name, std::string_view value) {
  Pair& pair = *pairs.Add();
  pair.set_name(name.data(), name.size());
  pair.set_value(value.data(), value.size());
}

void sort_by_name(objects::Pairs& pairs) { std::ranges::sort(pairs, {}, &Pair::name); }

}  // namespace cairn::gateway
