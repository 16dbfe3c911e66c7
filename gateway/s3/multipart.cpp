#include "base/encoding.h"
#include "base/text.h"
#include "gateway/s3/fields/attributes.h"
#include "gateway/s3/fields/body.h"
#include "gateway/s3/fields/checksums.h"
#include "gateway/s3/fields/common.h"
#include "gateway/s3/handlers.h"
#include "objects/multipart/completion.h"

namespace cairn::gateway {
namespace {

using objects::Completion;

// CRC-64 is always of the whole object and SHA never is; the other CRCs are composite unless the client says otherwise.
Result<void> choose_checksum(const Call& call, objects::record::Upload& upload) {
  const auto algorithm = CAIRN_TRY_SYNC(algorithm_in(call, "x-amz-checksum-algorithm"));
  const auto asked_composite = CAIRN_TRY_SYNC(composite_in(call));
  if (!algorithm) {
    return asked_composite ? fail(Errc::invalid_request, "x-amz-checksum-type needs x-amz-checksum-algorithm")
                           : Result<void>();
  }
  const bool can_be_composite = algorithm != ChecksumAlgorithm::crc64nvme;
  const bool is_composite = asked_composite.value_or(can_be_composite);
  if (is_composite ? !can_be_composite : !is_crc(*algorithm)) {
    return fail(Errc::invalid_request, "a {} checksum cannot be {}", name_of(*algorithm),
                checksum_type_name(is_composite));
  }
  upload.set_checksum_algorithm(std::to_underlying(*algorithm));
  upload.set_checksum_is_composite(is_composite);
  return {};
}

Result<Completion::Part> part_from(const wire::XmlElement& xml) {
  const auto number = parse_number<uint32_t>(trim(CAIRN_TRY_SYNC(xml.required_text("PartNumber"))));
  if (!number) return fail(Errc::malformed_xml, "<PartNumber> must be a whole number");
  Completion::Part part{*number, std::string(trim(CAIRN_TRY_SYNC(xml.required_text("ETag"))))};
  for (const wire::XmlElement& child : xml.children) {
    if (!child.name.starts_with("Checksum") || trim(child.text).empty()) continue;
    const auto algorithm = checksum_algorithm_named(child.name.substr(std::string_view("Checksum").size()));
    if (!algorithm) return fail(Errc::not_implemented, "cairn does not support <{}>", child.name);
    part.checksums.push_back(CAIRN_TRY_SYNC(parse_checksum(*algorithm, child.text)));
  }
  return part;
}

Result<Completion> completion_from(const Call& call, const wire::XmlElement& xml) {
  CAIRN_TRY_SYNC(xml.allow_only({"Part"}));
  Completion completion{{}, CAIRN_TRY_SYNC(checksum_in(call)), CAIRN_TRY_SYNC(composite_in(call))};
  for (const wire::XmlElement& part : xml.children) completion.parts.push_back(CAIRN_TRY_SYNC(part_from(part)));
  if (const auto size = call.header("x-amz-mp-object-size")) {
    completion.size_bytes = parse_number<uint64_t>(*size);
    if (!completion.size_bytes) return fail(Errc::invalid_request, "x-amz-mp-object-size must be a whole number");
  }
  return completion;
}

}  // namespace

Task<Result<void>> create_multipart_upload(Call& call) {
  objects::record::Upload upload;
  *upload.mutable_attributes() = CAIRN_TRY(attributes_in(call));
  CAIRN_TRY(choose_checksum(call, upload));
  const auto id = CAIRN_TRY(co_await objects::create_upload(call.services.objects, call.object_name(), upload));

  wire::Response response = call.response();
  if (const auto algorithm = objects::algorithm_of(upload.checksum_algorithm())) {
    response.add("x-amz-checksum-algorithm", name_of(*algorithm));
    response.add("x-amz-checksum-type", checksum_type_name(upload.checksum_is_composite()));
  }
  wire::XmlWriter xml("InitiateMultipartUploadResult");
  xml.add("Bucket", call.bucket_name).add("Key", call.key).add("UploadId", to_string(id));
  co_return co_await call.reply(xml, std::move(response));
}

Task<Result<void>> upload_part(Call& call) {
  const uint32_t number = CAIRN_TRY(part_number_in(call));
  const objects::Upload upload = CAIRN_TRY(co_await requested_upload(call));
  const auto required = objects::algorithm_of(upload.stored->checksum_algorithm());
  const objects::NewContent content = CAIRN_TRY(co_await receive_body(call, required));
  CAIRN_TRY(co_await metadata::retry_on_conflict(
      [&] { return objects::try_put_part(call.services.objects, upload, number, content); }));

  wire::Response response = call.response().add("ETag", objects::etag_of(content.content));
  if (objects::algorithm_of(content.content.checksum_algorithm())) {
    const objects::Checksum checksum = objects::checksum_of(content.content);
    response.add(checksum_header(checksum.algorithm), to_base64(checksum.digest));
  }
  co_return co_await call.reply(std::move(response));
}

Task<Result<void>> list_parts(Call& call) {
  const uint32_t after = CAIRN_TRY(count_in(call, "part-number-marker", 0));
  const uint32_t limit = std::min(CAIRN_TRY(count_in(call, "max-parts", kMaxPageEntries)), kMaxPageEntries);
  const objects::Upload upload = CAIRN_TRY(co_await requested_upload(call));
  auto parts = CAIRN_TRY(co_await objects::list_parts(call.services.objects, upload.id, after, limit + 1));
  const bool truncated = parts.size() > limit;
  if (truncated) parts.pop_back();

  wire::XmlWriter xml("ListPartsResult");
  xml.add("Bucket", call.bucket_name).add("Key", call.key).add("UploadId", to_string(upload.id));
  add_upload_description(xml, *call.bucket, upload.stored.record);
  xml.add_number("PartNumberMarker", after)
      .add_number("NextPartNumberMarker", parts.empty() ? after : parts.back().number);
  xml.add_number("MaxParts", limit).add_flag("IsTruncated", truncated && limit > 0);
  for (const auto& [number, part] : parts) {
    xml.open("Part").add_number("PartNumber", number).add("LastModified", from_unix_ms(part->modified_ms()));
    xml.add("ETag", objects::etag_of(part->content())).add_number("Size", part->content().size());
    add_part_checksum(xml, part->content(), objects::algorithm_of(upload.stored->checksum_algorithm()));
    xml.close();
  }
  co_return co_await call.reply(xml);
}

Task<Result<void>> complete_multipart_upload(Call& call) {
  const auto request = CAIRN_TRY(co_await read_xml(call, "CompleteMultipartUpload", BodyChecksum::of_the_object));
  const auto id = CAIRN_TRY(objects::parse_upload_id(*call.parameter("uploadId")));
  const Completion completion = CAIRN_TRY(completion_from(call, request));
  const auto version = CAIRN_TRY(co_await objects::complete_upload(call.services.objects, call.object_name(), id,
                                                                   completion, conditions_in(call)));

  wire::XmlWriter xml("CompleteMultipartUploadResult");
  xml.add("Location", fmt::format("{}://{}{}", call.services.options.scheme, call.header("host").value_or(""),
                                  wire::uri_encoded(call.uri.path, wire::Slash::keep)));
  add_checksum(xml.add("Bucket", call.bucket_name).add("Key", call.key).add("ETag", objects::etag_of(version)),
               version);
  wire::Response response = call.response();
  add_new_version_id(response, version);
  co_return co_await call.reply(xml, std::move(response));
}

Task<Result<void>> abort_multipart_upload(Call& call) {
  const auto id = CAIRN_TRY(objects::parse_upload_id(*call.parameter("uploadId")));
  CAIRN_TRY(co_await objects::abort_upload(call.services.objects, call.object_name(), id));
  co_return co_await call.reply(call.response(204));
}

}  // namespace cairn::gateway
