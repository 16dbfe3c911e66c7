#include "base/encoding.h"
#include "base/text.h"
#include "gateway/s3/fields/checksums.h"
#include "gateway/s3/fields/common.h"
#include "gateway/s3/handlers.h"
#include "objects/listing.h"

namespace cairn::gateway {
namespace {

using objects::ListEnd;
using objects::record::Version;

// The request and the document of any of the four listings.
class Listing {
 public:
  static Result<Listing> begin(const Call& call, std::string_view root, std::string_view limit_parameter,
                               std::string_view limit_element) {
    const auto encoding = call.parameter("encoding-type");
    if (encoding && !equal_ignoring_case(*encoding, "url"))
      return fail(Errc::invalid_argument, "encoding-type must be url");
    const uint32_t limit = CAIRN_TRY_SYNC(count_in(call, limit_parameter, kMaxPageEntries));
    Listing listing(call, root, encoding.has_value(), limit);
    listing.xml.add_number(limit_element, limit);
    if (encoding) listing.xml.add("EncodingType", "url");
    if (!listing.query.delimiter.empty()) listing.add_key("Delimiter", listing.query.delimiter);
    return listing;
  }

  void add_key(std::string_view element, std::string_view key) {
    if (encoded_) {
      scratch_.clear();
      wire::append_uri_encoded(scratch_, key, wire::Slash::keep);
    }
    xml.add(element, encoded_ ? scratch_ : key);
  }

  void add_description(const Version& version, bool with_owner) {
    xml.add("LastModified", modified_time(version));
    if (with_owner) xml.open("Owner").add("ID", owner_id_).add("DisplayName", owner_.name()).close();
    if (version.is_delete_marker()) return;
    const auto& content = version.content();
    const auto algorithm = objects::algorithm_of(content.checksum_algorithm()).value_or(ChecksumAlgorithm::crc64nvme);
    xml.add("ETag", objects::etag_of(version)).add("ChecksumAlgorithm", name_of(algorithm));
    xml.add("ChecksumType", checksum_type_name(content.checksum_is_composite()));
    xml.add_number("Size", content.size()).add("StorageClass", kStorageClass);
  }

  Task<Result<ListEnd>> add_objects(const Call& call, bool with_owner) {
    return objects::list_objects(call.services.objects, *call.bucket, query,
                                 [this, with_owner](std::string_view key, const Version& version, bool /*is_latest*/) {
                                   xml.open("Contents");
                                   add_key("Key", key);
                                   add_description(version, with_owner);
                                   xml.close();
                                 });
  }

  Task<Result<void>> reply(const Call& call, const ListEnd& end) {
    xml.add_flag("IsTruncated", end.truncated);
    for (const std::string& prefix : end.prefixes) {
      xml.open("CommonPrefixes");
      add_key("Prefix", prefix);
      xml.close();
    }
    return call.reply(xml);
  }

  wire::XmlWriter xml;
  objects::ListQuery query;

 private:
  Listing(const Call& call, std::string_view root, bool encoded, uint32_t limit)
      : xml(root),
        query{.prefix = call.parameter("prefix").value_or(""),
              .delimiter = call.parameter("delimiter").value_or(""),
              .limit = std::min(limit, kMaxPageEntries)},
        encoded_(encoded),
        owner_(call.bucket->stored->owner()),
        owner_id_(canonical_id(owner_)) {
    constexpr size_t kUsualEntryBytes = 320;
    xml.reserve(query.limit * kUsualEntryBytes);
  }

  bool encoded_;
  const Identity& owner_;
  std::string owner_id_;
  std::string scratch_;
};

// Clients send an empty marker to mean none.
std::optional<std::string_view> marker_in(const Call& call, std::string_view name) {
  const auto marker = call.parameter(name);
  return marker && !marker->empty() ? marker : std::nullopt;
}

}  // namespace

Task<Result<void>> list_objects(Call& call) {
  Listing listing = CAIRN_TRY(Listing::begin(call, "ListBucketResult", "max-keys", "MaxKeys"));
  listing.query.after = call.parameter("marker").value_or("");
  // In this version alone, S3 does not encode the prefix, and clients do not decode it.
  listing.xml.add("Name", call.bucket_name).add("Prefix", listing.query.prefix);
  listing.add_key("Marker", listing.query.after);
  const ListEnd end = CAIRN_TRY(co_await listing.add_objects(call, /*with_owner=*/true));
  if (end.truncated) listing.add_key("NextMarker", end.last);
  co_return co_await listing.reply(call, end);
}

Task<Result<void>> list_objects_v2(Call& call) {
  if (call.parameter("list-type") != "2") co_return fail(Errc::invalid_argument, "list-type must be 2");
  Listing listing = CAIRN_TRY(Listing::begin(call, "ListBucketResult", "max-keys", "MaxKeys"));
  listing.xml.add("Name", call.bucket_name);
  listing.add_key("Prefix", listing.query.prefix);
  std::string after(call.parameter("start-after").value_or(""));
  if (call.parameter("start-after")) listing.add_key("StartAfter", after);
  if (const auto token = call.parameter("continuation-token")) {
    after = from_hex(*token).value_or("");
    if (after.empty()) co_return fail(Errc::invalid_argument, "The continuation token provided is incorrect");
    listing.xml.add("ContinuationToken", *token);
  }
  listing.query.after = after;
  const bool with_owner = equal_ignoring_case(call.parameter("fetch-owner").value_or(""), "true");
  const ListEnd end = CAIRN_TRY(co_await listing.add_objects(call, with_owner));
  listing.xml.add_number("KeyCount", end.count);
  if (end.truncated) listing.xml.add("NextContinuationToken", to_hex(end.last));
  co_return co_await listing.reply(call, end);
}

Task<Result<void>> list_object_versions(Call& call) {
  Listing listing = CAIRN_TRY(Listing::begin(call, "ListVersionsResult", "max-keys", "MaxKeys"));
  listing.query.after = call.parameter("key-marker").value_or("");
  const auto after_version = CAIRN_TRY(version_from(marker_in(call, "version-id-marker")));
  if (after_version && listing.query.after.empty()) {
    co_return fail(Errc::invalid_argument, "version-id-marker needs key-marker");
  }
  listing.xml.add("Name", call.bucket_name);
  listing.add_key("Prefix", listing.query.prefix);
  listing.add_key("KeyMarker", listing.query.after);
  listing.xml.add("VersionIdMarker", after_version ? after_version->to_string() : "");

  objects::VersionId last;
  const auto add_version = [&](std::string_view key, const Version& version, bool is_latest) {
    last = objects::VersionId::of(version);
    listing.xml.open(version.is_delete_marker() ? "DeleteMarker" : "Version");
    listing.add_key("Key", key);
    listing.xml.add("VersionId", last.to_string()).add_flag("IsLatest", is_latest);
    listing.add_description(version, /*with_owner=*/true);
    listing.xml.close();
  };
  const ListEnd end = CAIRN_TRY(
      co_await objects::list_versions(call.services.objects, *call.bucket, listing.query, after_version, add_version));
  if (end.truncated) listing.add_key("NextKeyMarker", end.last);
  if (end.truncated && !end.last_is_prefix) listing.xml.add("NextVersionIdMarker", last.to_string());
  co_return co_await listing.reply(call, end);
}

Task<Result<void>> list_multipart_uploads(Call& call) {
  Listing listing = CAIRN_TRY(Listing::begin(call, "ListMultipartUploadsResult", "max-uploads", "MaxUploads"));
  listing.query.after = call.parameter("key-marker").value_or("");
  std::optional<objects::UploadId> after_upload;
  if (const auto marker = marker_in(call, "upload-id-marker"); marker && !listing.query.after.empty()) {
    const auto id = objects::parse_upload_id(*marker);
    if (!id) co_return fail(Errc::invalid_argument, "upload-id-marker is not the id of an upload");
    after_upload = *id;
  }
  listing.xml.add("Bucket", call.bucket_name);
  listing.add_key("Prefix", listing.query.prefix);
  listing.add_key("KeyMarker", listing.query.after);
  listing.xml.add("UploadIdMarker", after_upload ? to_string(*after_upload) : "");

  objects::UploadId last{};
  const auto add_upload = [&](std::string_view key, objects::UploadId id, const objects::record::Upload& upload) {
    last = id;
    listing.xml.open("Upload");
    listing.add_key("Key", key);
    listing.xml.add("UploadId", to_string(id)).add("Initiated", from_unix_ms(upload.started_ms()));
    add_upload_description(listing.xml, *call.bucket, upload);
    listing.xml.close();
  };
  const ListEnd end = CAIRN_TRY(
      co_await objects::list_uploads(call.services.objects, *call.bucket, listing.query, after_upload, add_upload));
  listing.add_key("NextKeyMarker", end.last);
  listing.xml.add("NextUploadIdMarker", end.count > 0 && !end.last_is_prefix ? to_string(last) : "");
  co_return co_await listing.reply(call, end);
}

}  // namespace cairn::gateway
