#include "gateway/s3/fields/checksums.h"

#include "base/encoding.h"
#include "base/text.h"

namespace cairn::gateway {
namespace {

struct Names {
  std::string_view header;
  std::string_view element;
};

// In the order of kChecksumAlgorithms.
constexpr std::array<Names, kChecksumAlgorithms.size()> kNames{{
    {"x-amz-checksum-crc32", "ChecksumCRC32"},
    {"x-amz-checksum-crc32c", "ChecksumCRC32C"},
    {"x-amz-checksum-crc64nvme", "ChecksumCRC64NVME"},
    {"x-amz-checksum-sha1", "ChecksumSHA1"},
    {"x-amz-checksum-sha256", "ChecksumSHA256"},
}};

const Names& names_of(ChecksumAlgorithm algorithm) { return kNames.at(std::to_underlying(algorithm) - 1); }

}  // namespace

std::string_view checksum_header(ChecksumAlgorithm algorithm) { return names_of(algorithm).header; }
std::string_view checksum_element(ChecksumAlgorithm algorithm) { return names_of(algorithm).element; }
std::string_view checksum_type_name(bool is_composite) { return is_composite ? "COMPOSITE" : "FULL_OBJECT"; }

Result<objects::Checksum> parse_checksum(ChecksumAlgorithm algorithm, std::string_view text) {
  auto digest = from_base64(trim(text));
  if (!digest || digest->size() != digest_bytes(algorithm)) {
    return fail(Errc::invalid_request, "a {} checksum must be {} bytes in Base64", name_of(algorithm),
                digest_bytes(algorithm));
  }
  return objects::Checksum{algorithm, std::move(*digest)};
}

Result<std::optional<ChecksumAlgorithm>> algorithm_in(const Call& call, std::string_view header) {
  const auto name = call.header(header);
  if (!name) return std::nullopt;
  if (const auto algorithm = checksum_algorithm_named(*name)) return algorithm;
  return fail(Errc::invalid_request, "{} must be CRC32, CRC32C, CRC64NVME, SHA1 or SHA256", header);
}

Result<std::optional<bool>> composite_in(const Call& call) {
  const auto type = call.header("x-amz-checksum-type");
  if (!type) return std::nullopt;
  for (const bool is_composite : {false, true}) {
    if (equal_ignoring_case(*type, checksum_type_name(is_composite))) return is_composite;
  }
  return fail(Errc::invalid_request, "x-amz-checksum-type must be COMPOSITE or FULL_OBJECT");
}

Result<std::optional<objects::Checksum>> checksum_in(const Call& call) {
  std::optional<objects::Checksum> found;
  for (auto [name, value] : call.request.headers) {
    for (const ChecksumAlgorithm algorithm : kChecksumAlgorithms) {
      if (name != checksum_header(algorithm)) continue;
      if (found) return fail(Errc::invalid_request, "a request may have only one x-amz-checksum- header");
      found = CAIRN_TRY_SYNC(parse_checksum(algorithm, take_until(value, '-')));
    }
  }
  return found;
}

std::string checksum_text(const objects::record::Version& version) {
  std::string text = to_base64(objects::checksum_of(version.content()).digest);
  return version.content().checksum_is_composite() ? fmt::format("{}-{}", text, version.part_count()) : text;
}

void add_checksum(wire::Response& response, const objects::record::Version& version) {
  response.add(checksum_header(objects::checksum_of(version.content()).algorithm), checksum_text(version))
      .add("x-amz-checksum-type", checksum_type_name(version.content().checksum_is_composite()));
}

void add_checksum(wire::XmlWriter& xml, const objects::record::Version& version) {
  xml.add(checksum_element(objects::checksum_of(version.content()).algorithm), checksum_text(version))
      .add("ChecksumType", checksum_type_name(version.content().checksum_is_composite()));
}

void add_part_checksum(wire::XmlWriter& xml, const objects::record::Content& part,
                       std::optional<ChecksumAlgorithm> algorithm) {
  if (!algorithm) return;
  if (const auto digest = objects::whole_digest(part, *algorithm))
    xml.add(checksum_element(*algorithm), to_base64(*digest));
}

}  // namespace cairn::gateway
