#include "objects/version.h"

#include "base/encoding.h"

namespace cairn::objects {
namespace {

constexpr std::string_view kNullVersion = "null";

std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

Result<VersionId> VersionId::parse(std::string_view text) {
  if (text == kNullVersion) return VersionId{};
  if (const auto bytes = from_hex(text); bytes && bytes->size() == 2 * sizeof(uint64_t)) {
    const VersionId version{load_big_endian<uint64_t>(*bytes),
                            load_big_endian<uint64_t>(bytes->substr(sizeof(uint64_t)))};
    if (!version.is_null()) return version;
  }
  return fail(Errc::invalid_argument, "Invalid version id specified");
}

std::string VersionId::to_string() const {
  return is_null() ? std::string(kNullVersion) : to_hex(big_endian(order) + big_endian(id));
}

std::string etag_of(const record::Content& content, uint32_t part_count) {
  std::string etag;
  etag.reserve(40);
  append_hex(etag += '"', content.md5());
  if (part_count > 0) etag.append("-").append(std::to_string(part_count));
  etag += '"';
  return etag;
}

bool is_etag(std::string_view text, std::string_view etag) { return unquoted(text) == unquoted(etag); }

Checksum checksum_of(const record::Content& content) {
  if (const auto chosen = algorithm_of(content.checksum_algorithm())) return {*chosen, content.checksum()};
  return {ChecksumAlgorithm::crc64nvme, content.crc64nvme()};
}

std::optional<std::string_view> whole_digest(const record::Content& content, ChecksumAlgorithm algorithm) {
  if (algorithm == ChecksumAlgorithm::crc64nvme) return content.crc64nvme();
  if (algorithm == algorithm_of(content.checksum_algorithm()) && !content.checksum_is_composite()) {
    return content.checksum();
  }
  return std::nullopt;
}

void set_checksum(record::Content& content, Checksum checksum, bool is_composite) {
  content.set_checksum_algorithm(std::to_underlying(checksum.algorithm));
  content.set_checksum(std::move(checksum.digest));
  content.set_checksum_is_composite(is_composite);
}

}  // namespace cairn::objects
