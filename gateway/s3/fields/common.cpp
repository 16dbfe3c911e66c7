#include "gateway/s3/fields/common.h"

#include "base/text.h"
#include "gateway/s3/fields/checksums.h"

namespace cairn::gateway {

Result<uint32_t> count_from(std::optional<std::string_view> text, std::string_view name, uint32_t fallback) {
  if (!text || text->empty()) return fallback;
  if (const auto count = parse_number<int32_t>(*text); count >= 0) return *count;
  return fail(Errc::invalid_argument, "{} must be a whole number from 0 to 2147483647", name);
}

Result<uint32_t> part_number_in(const Call& call) {
  const auto number = parse_number<uint32_t>(call.parameter("partNumber").value_or(""));
  if (number >= 1U && number <= objects::kMaxParts) return *number;
  return fail(Errc::invalid_argument, "partNumber must be a whole number from 1 to {}", objects::kMaxParts);
}

Result<std::optional<objects::VersionId>> version_from(std::optional<std::string_view> text) {
  if (!text) return std::nullopt;
  return CAIRN_TRY_SYNC(objects::VersionId::parse(*text));
}

objects::Conditions conditions_in(const Call& call, std::string_view prefix) {
  objects::Conditions conditions;
  for (auto [name, value] : call.request.headers) {
    if (!name.starts_with(prefix)) continue;
    name.remove_prefix(prefix.size());
    if (name == "if-match") conditions.if_match = value;
    if (name == "if-none-match") conditions.if_none_match = value;
    if (name == "if-modified-since") conditions.if_modified_since = parse_http_time(value);
    if (name == "if-unmodified-since") conditions.if_unmodified_since = parse_http_time(value);
  }
  return conditions;
}

Task<Result<objects::Object>> requested_object(Call& call) {
  const auto id = CAIRN_TRY(version_from(call.parameter("versionId")));
  objects::Object object = CAIRN_TRY(co_await objects::find_object(call.services.objects, call.object_name(), id));
  const objects::record::Version& version = object.version.record;
  if (version.is_delete_marker()) {
    wire::Response& headers = call.error_details.headers.emplace(call.response());
    add_version_id(headers.add("x-amz-delete-marker", "true"), *call.bucket, objects::VersionId::of(version));
    if (id) headers.add("Last-Modified", http_time(modified_time(version))).add("Allow", "DELETE");
  }
  CAIRN_TRY(objects::refuse_delete_marker(version, id.has_value()));
  co_return object;
}

Task<Result<objects::Upload>> requested_upload(Call& call) {
  const objects::UploadId id = CAIRN_TRY(objects::parse_upload_id(*call.parameter("uploadId")));
  co_return co_await objects::Upload::find(call.services.objects, call.object_name(), id);
}

void add_version_id(wire::Response& response, const objects::Bucket& bucket, objects::VersionId version,
                    std::string_view header) {
  if (bucket.has_history() || !version.is_null()) response.add(header, version.to_string());
}

void add_new_version_id(wire::Response& response, const objects::record::Version& version) {
  if (version.id() != 0) response.add("x-amz-version-id", objects::VersionId::of(version).to_string());
}

void add_identity(wire::XmlWriter& xml, std::string_view element, const Identity& user) {
  xml.open(element).add("ID", canonical_id(user)).add("DisplayName", user.name()).close();
}

void add_upload_description(wire::XmlWriter& xml, const objects::Bucket& bucket,
                            const objects::record::Upload& upload) {
  add_identity(xml, "Initiator", bucket.stored->owner());
  add_identity(xml, "Owner", bucket.stored->owner());
  xml.add("StorageClass", kStorageClass);
  if (const auto algorithm = objects::algorithm_of(upload.checksum_algorithm())) {
    xml.add("ChecksumAlgorithm", name_of(*algorithm))
        .add("ChecksumType", checksum_type_name(upload.checksum_is_composite()));
  }
}

}  // namespace cairn::gateway
