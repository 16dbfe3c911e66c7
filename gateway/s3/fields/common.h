// The parameters, headers and elements that many operations share.
#pragma once

#include "gateway/call.h"
#include "objects/multipart/uploads.h"
#include "objects/objects.h"

namespace cairn::gateway {

inline constexpr std::string_view kStorageClass = "STANDARD";

// The most entries on one page of a listing.
inline constexpr uint32_t kMaxPageEntries = 1000;

// `text`, which the client gave as `name`, or `fallback` if it gave none.
Result<uint32_t> count_from(std::optional<std::string_view> text, std::string_view name, uint32_t fallback);
inline Result<uint32_t> count_in(const Call& call, std::string_view parameter, uint32_t fallback) {
  return count_from(call.parameter(parameter), parameter, fallback);
}

Result<uint32_t> part_number_in(const Call& call);
Result<std::optional<objects::VersionId>> version_from(std::optional<std::string_view> text);

// From If-Match and its relatives, each after `prefix`. A date that cannot be parsed is ignored, as RFC 9110 asks.
objects::Conditions conditions_in(const Call& call, std::string_view prefix = {});

// The version that the call names. A delete marker is an error, with S3's headers.
Task<Result<objects::Object>> requested_object(Call& call);

Task<Result<objects::Upload>> requested_upload(Call& call);

// In a bucket that has ever had versioning.
void add_version_id(wire::Response& response, const objects::Bucket& bucket, objects::VersionId version,
                    std::string_view header = "x-amz-version-id");

// For a version that was just written: S3 does not report a null one.
void add_new_version_id(wire::Response& response, const objects::record::Version& version);

void add_identity(wire::XmlWriter& xml, std::string_view element, const Identity& user);

// The elements that ListMultipartUploads and ListParts both give an upload.
void add_upload_description(wire::XmlWriter& xml, const objects::Bucket& bucket, const objects::record::Upload& upload);

inline WallTime modified_time(const objects::record::Version& version) { return from_unix_ms(version.modified_ms()); }

}  // namespace cairn::gateway
