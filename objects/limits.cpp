#include "objects/limits.h"

#include <arpa/inet.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace cairn::objects {
namespace {

constexpr size_t kMaxTagKeyCharacters = 128;
constexpr size_t kMaxTagValueCharacters = 256;

bool is_letter_or_digit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

size_t total_bytes(const Pairs& pairs) {
  size_t bytes = 0;
  for (const record::Pair& pair : pairs) bytes += pair.name().size() + pair.value().size();
  return bytes;
}

bool is_tag_text(std::string_view text, size_t max_characters) {
  const auto length = utf8_length(text);
  return length && *length <= max_characters && std::ranges::none_of(text, [](unsigned char c) { return c < ' '; });
}

}  // namespace

Result<void> check_bucket_name(std::string_view name) {
  const auto invalid = [](std::string_view rule) {
    return fail(Errc::invalid_bucket_name, "a bucket's name {}", rule);
  };
  if (name.size() < 3 || name.size() > 63) return invalid("must have 3 to 63 characters");
  if (!std::ranges::all_of(name, [](char c) { return is_letter_or_digit(c) || c == '.' || c == '-'; })) {
    return invalid("may hold only lower-case letters, digits, dots and hyphens");
  }
  if (!is_letter_or_digit(name.front()) || !is_letter_or_digit(name.back()) || name.contains("..") ||
      name.contains(".-") || name.contains("-.")) {
    return invalid("needs a letter or digit at each end and on both sides of each dot");
  }
  if (in_addr address{}; inet_pton(AF_INET, std::string(name).c_str(), &address) == 1) {
    return invalid("must not be an IP address");
  }
  return {};
}

Result<void> check_key(std::string_view key) {
  if (key.size() > kMaxKeyBytes) {
    return fail(Errc::key_too_long, "the key has {} bytes, and the limit is {}", key.size(), kMaxKeyBytes);
  }
  if (key.empty()) return fail(Errc::invalid_argument, "the key is empty");
  if (key.contains('\0') || !utf8_length(key)) return fail(Errc::invalid_uri, "a key must be UTF-8, without NUL");
  return {};
}

Result<void> check_upload_size(uint64_t bytes) {
  if (bytes <= kMaxUploadBytes) return {};
  return fail(Errc::entity_too_large, "one request may carry at most 5 GiB; upload larger objects in parts");
}

Result<void> check_attributes(const record::Attributes& attributes) {
  if (const size_t bytes = total_bytes(attributes.user_metadata()); bytes > kMaxUserMetadataBytes) {
    return fail(Errc::metadata_too_large, "the x-amz-meta- headers take {} bytes, and the limit is {}", bytes,
                kMaxUserMetadataBytes);
  }
  if (total_bytes(attributes.headers()) > kMaxStoredHeaderBytes) {
    return fail(Errc::header_section_too_large, "the headers to be stored take more than {} bytes",
                kMaxStoredHeaderBytes);
  }
  return check_tags(attributes.tags(), kMaxObjectTags);
}

Result<void> check_tags(const Pairs& tags, int max_count) {
  if (tags.size() > max_count) return fail(Errc::bad_request, "there may be at most {} tags", max_count);
  std::set<std::string_view> keys;
  for (const record::Pair& tag : tags) {
    if (tag.name().empty() || !is_tag_text(tag.name(), kMaxTagKeyCharacters)) {
      return fail(Errc::invalid_tag, "a tag's key must have 1 to {} printable characters", kMaxTagKeyCharacters);
    }
    if (!is_tag_text(tag.value(), kMaxTagValueCharacters)) {
      return fail(Errc::invalid_tag, "a tag's value may have at most {} printable characters", kMaxTagValueCharacters);
    }
    if (!keys.insert(tag.name()).second) return fail(Errc::invalid_tag, "two tags have the key \"{}\"", tag.name());
  }
  return {};
}

}  // namespace cairn::objects
