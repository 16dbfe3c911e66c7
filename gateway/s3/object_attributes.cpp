#include <set>

#include "base/text.h"
#include "gateway/s3/fields/checksums.h"
#include "gateway/s3/fields/common.h"
#include "gateway/s3/handlers.h"

namespace cairn::gateway {
namespace {

using objects::record::Version;

Result<std::set<std::string_view>> wanted_attributes(const Call& call) {
  const std::set<std::string_view> known{"ETag", "Checksum", "ObjectParts", "StorageClass", "ObjectSize"};
  std::set<std::string_view> wanted;
  for (const std::string_view attribute : split_list(call.header("x-amz-object-attributes").value_or(""))) {
    if (!known.contains(attribute)) return fail(Errc::invalid_argument, "there is no attribute {}", attribute);
    wanted.insert(attribute);
  }
  if (wanted.empty()) return fail(Errc::invalid_request, "x-amz-object-attributes must name at least one attribute");
  return wanted;
}

// S3 lists the parts only of an object whose checksum is made of theirs.
Task<Result<void>> add_parts(const Call& call, wire::XmlWriter& xml, const Version& version) {
  xml.open("ObjectParts").add_number("PartsCount", version.part_count());
  if (version.content().checksum_is_composite()) {
    const uint32_t after =
        CAIRN_TRY(count_from(call.header("x-amz-part-number-marker"), "x-amz-part-number-marker", 0));
    const uint32_t limit = CAIRN_TRY(count_from(call.header("x-amz-max-parts"), "x-amz-max-parts", kMaxPageEntries));
    const objects::PartRun run = CAIRN_TRY(co_await objects::parts_by_index(call.services.objects.store, version, after,
                                                                            std::min(limit, kMaxPageEntries)));
    uint32_t number = after;
    for (const auto& part : run.parts) {
      xml.open("Part").add_number("PartNumber", ++number).add_number("Size", part.size());
      add_part_checksum(xml, part, objects::checksum_of(version.content()).algorithm);
      xml.close();
    }
    xml.add_number("PartNumberMarker", after).add_number("NextPartNumberMarker", number).add_number("MaxParts", limit);
    xml.add_flag("IsTruncated", number < version.part_count());
  }
  xml.close();
  co_return {};
}

Task<Result<void>> try_get_attributes(Call& call, const std::set<std::string_view>& wanted) {
  const objects::Object object = CAIRN_TRY(co_await requested_object(call));
  const Version& version = object.version.record;
  CAIRN_TRY(conditions_in(call).for_source(version));

  wire::XmlWriter xml("GetObjectAttributesResponse");
  if (wanted.contains("ETag")) {
    const std::string quoted = objects::etag_of(version);
    xml.add("ETag", quoted.substr(1, quoted.size() - 2));
  }
  if (wanted.contains("Checksum")) {
    add_checksum(xml.open("Checksum"), version);
    xml.close();
  }
  if (wanted.contains("ObjectParts") && version.part_count() > 0) CAIRN_TRY(co_await add_parts(call, xml, version));
  if (wanted.contains("StorageClass")) xml.add("StorageClass", kStorageClass);
  if (wanted.contains("ObjectSize")) xml.add_number("ObjectSize", version.content().size());

  wire::Response response = call.response().add("Last-Modified", http_time(modified_time(version)));
  add_version_id(response, *call.bucket, objects::VersionId::of(version));
  co_return co_await call.reply(xml, std::move(response));
}

}  // namespace

Task<Result<void>> get_object_attributes(Call& call) {
  const auto wanted = CAIRN_TRY(wanted_attributes(call));
  co_return co_await metadata::retry_on_conflict([&] { return try_get_attributes(call, wanted); });
}

}  // namespace cairn::gateway
