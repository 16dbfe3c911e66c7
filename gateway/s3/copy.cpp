#include "base/text.h"
#include "gateway/auth/authorisation.h"
#include "gateway/s3/fields/attributes.h"
#include "gateway/s3/fields/checksums.h"
#include "gateway/s3/fields/common.h"
#include "gateway/s3/handlers.h"
#include "wire/s3/byte_range.h"

namespace cairn::gateway {
namespace {

using objects::record::Attributes;

// What x-amz-copy-source names, in a bucket that the caller may read.
struct Source {
  objects::Bucket bucket;
  std::string key;
  std::optional<objects::VersionId> version;
};

Task<Result<Source>> authorised_source(const Call& call) {
  std::string_view header = call.header("x-amz-copy-source").value_or("");
  const auto path = wire::uri_decoded(take_until(header, '?'));
  const auto query = wire::Query::parse(header);
  std::string_view key = path ? std::string_view(*path) : "";
  if (key.starts_with('/')) key.remove_prefix(1);
  const std::string_view bucket = take_until(key, '/');
  if (bucket.empty() || key.empty() || !query || query->parameters.size() != (query->find("versionId") ? 1 : 0)) {
    co_return fail(Errc::invalid_argument, "x-amz-copy-source must be BUCKET/KEY[?versionId=ID], URL-encoded");
  }
  CAIRN_TRY(objects::check_key(key));
  const auto version = CAIRN_TRY(version_from(query->find("versionId")));
  co_return Source{CAIRN_TRY(co_await authorised_bucket(call, bucket, "x-amz-source-expected-bucket-owner")),
                   std::string(key), version};
}

Task<Result<objects::Object>> find_source(const Call& call, const Source& source) {
  auto object =
      CAIRN_TRY(co_await objects::find_object(call.services.objects, {source.bucket, source.key}, source.version));
  if (object.version->is_delete_marker()) {
    co_return source.version ? fail(Errc::invalid_request, "the source of a copy may not be a delete marker")
                             : objects::no_such_key();
  }
  CAIRN_TRY(conditions_in(call, "x-amz-copy-source-").for_source(object.version.record));
  co_return object;
}

wire::Response response_for(const Call& call, const objects::Object& source) {
  wire::Response response = call.response();
  add_version_id(response, source.name.bucket, objects::VersionId::of(source.version.record),
                 "x-amz-copy-source-version-id");
  return response;
}

Result<bool> says_replace(const Call& call, std::string_view header) {
  const std::string_view directive = call.header(header).value_or("COPY");
  if (equal_ignoring_case(directive, "REPLACE")) return true;
  if (equal_ignoring_case(directive, "COPY")) return false;
  return fail(Errc::invalid_argument, "{} must be COPY or REPLACE", header);
}

Result<Attributes> attributes_of_copy(const Call& call, const Attributes& original) {
  const Attributes given = CAIRN_TRY_SYNC(attributes_in(call));
  Attributes attributes = CAIRN_TRY_SYNC(says_replace(call, "x-amz-metadata-directive")) ? given : original;
  *attributes.mutable_tags() =
      CAIRN_TRY_SYNC(says_replace(call, "x-amz-tagging-directive")) ? given.tags() : original.tags();
  return attributes;
}

bool changes_nothing(const Call& call, const Source& source) {
  return source.bucket.id() == call.bucket->id() && source.key == call.key && !source.version &&
         !says_replace(call, "x-amz-metadata-directive").value_or(true) && !call.header("x-amz-storage-class") &&
         !call.header("x-amz-checksum-algorithm");
}

Task<Result<void>> try_copy_object(Call& call, const Source& source) {
  const auto algorithm = CAIRN_TRY(algorithm_in(call, "x-amz-checksum-algorithm"));
  const objects::Object original = CAIRN_TRY(co_await find_source(call, source));
  if (changes_nothing(call, source)) {
    co_return fail(Errc::invalid_request, "a copy of an object onto itself must replace its metadata or its checksum");
  }
  const Attributes attributes = CAIRN_TRY(attributes_of_copy(call, original.version->attributes()));
  const auto copy = CAIRN_TRY(co_await objects::copy_object(call.services.objects, original, call.object_name(),
                                                            attributes, algorithm, conditions_in(call)));

  wire::XmlWriter xml("CopyObjectResult");
  add_checksum(xml.add("LastModified", modified_time(copy)).add("ETag", objects::etag_of(copy)), copy);
  wire::Response response = response_for(call, original);
  add_new_version_id(response, copy);
  co_return co_await call.reply(xml, std::move(response));
}

// As offset and length.
Result<std::pair<uint64_t, uint64_t>> range_to_copy(const Call& call, uint64_t size_bytes) {
  const auto header = call.header("x-amz-copy-source-range");
  if (!header) return std::pair<uint64_t, uint64_t>(0, size_bytes);
  const auto range = wire::ByteRange::parse(*header);
  if (!range || !range->first || !range->last) {
    return fail(Errc::invalid_argument, "x-amz-copy-source-range must read bytes=FIRST-LAST");
  }
  if (*range->last >= size_bytes) {
    return fail(Errc::invalid_argument, "Range specified is not valid for source object of size: {}", size_bytes);
  }
  return *range->within(size_bytes);
}

Task<Result<void>> try_copy_part(Call& call, const Source& source, uint32_t number) {
  const objects::Upload upload = CAIRN_TRY(co_await requested_upload(call));
  const auto algorithm = objects::algorithm_of(upload.stored->checksum_algorithm());
  const objects::Object original = CAIRN_TRY(co_await find_source(call, source));
  const auto [offset, length] = CAIRN_TRY(range_to_copy(call, original.version->content().size()));
  const auto content = CAIRN_TRY(co_await objects::excerpt(call.services.objects, original, offset, length, algorithm));
  const auto part = CAIRN_TRY(co_await objects::try_put_part(call.services.objects, upload, number, content));

  wire::XmlWriter xml("CopyPartResult");
  xml.add("LastModified", from_unix_ms(part.modified_ms())).add("ETag", objects::etag_of(part.content()));
  add_part_checksum(xml, part.content(), algorithm);
  co_return co_await call.reply(xml, response_for(call, original));
}

}  // namespace

Task<Result<void>> copy_object(Call& call) {
  const Source source = CAIRN_TRY(co_await authorised_source(call));
  co_return co_await metadata::retry_on_conflict([&] { return try_copy_object(call, source); });
}

Task<Result<void>> upload_part_copy(Call& call) {
  const uint32_t number = CAIRN_TRY(part_number_in(call));
  const Source source = CAIRN_TRY(co_await authorised_source(call));
  co_return co_await metadata::retry_on_conflict([&] { return try_copy_part(call, source, number); });
}

}  // namespace cairn::gateway
