#include "objects/buckets.h"

#include "base/text.h"
#include "gateway/s3/fields/body.h"
#include "gateway/s3/fields/common.h"
#include "gateway/s3/handlers.h"

namespace cairn::gateway {
namespace {

using BucketRecord = objects::record::Bucket;

constexpr uint32_t kMaxBucketsPerPage = 10'000;

// A client that is set up for some AWS region names it here, and must work all the same.
Result<void> check_location(const Call& call, std::string_view configuration) {
  if (trim(configuration).empty()) return {};
  const auto xml = CAIRN_TRY_SYNC(wire::XmlElement::parse(configuration, "CreateBucketConfiguration"));
  CAIRN_TRY_SYNC(xml.allow_only({"LocationConstraint", "Location", "Bucket", "Tags"}));
  if (!xml.allow_only({"LocationConstraint"})) {
    return fail(Errc::not_implemented, "cairn supports only LocationConstraint in CreateBucketConfiguration");
  }
  const std::string_view location = trim(CAIRN_TRY_SYNC(xml.optional_text("LocationConstraint")).value_or(""));
  if (location.empty() || location == call.services.options.region || location == call.signed_region) return {};
  return fail(Errc::illegal_location_constraint, "this server's region is {}", call.services.options.region);
}

Task<Result<void>> try_create_bucket(Call& call) {
  metadata::Batch conditions = CAIRN_TRY(co_await call.services.users.while_exists(*call.user));
  co_return co_await objects::create_bucket(call.services.objects, call.bucket_name, *call.user, std::move(conditions));
}

}  // namespace

Task<Result<void>> list_buckets(Call& call) {
  const uint32_t limit = CAIRN_TRY(count_in(call, "max-buckets", kMaxBucketsPerPage));
  if (limit == 0 || limit > kMaxBucketsPerPage) {
    co_return fail(Errc::invalid_argument, "max-buckets must be from 1 to {}", kMaxBucketsPerPage);
  }
  const std::string& region = call.services.options.region;
  objects::BucketListing listing;
  if (call.parameter("bucket-region").value_or(region) == region) {
    listing = CAIRN_TRY(co_await objects::list_buckets(call.services.objects, call.user->id(),
                                                       call.parameter("prefix").value_or(""),
                                                       call.parameter("continuation-token").value_or(""), limit));
  }
  wire::XmlWriter xml("ListAllMyBucketsResult");
  add_identity(xml, "Owner", *call.user);
  xml.open("Buckets");
  for (const auto& [name, created] : listing.buckets) {
    xml.open("Bucket").add("Name", name).add("CreationDate", created).add("BucketRegion", region).close();
  }
  xml.close();
  if (listing.truncated) xml.add("ContinuationToken", listing.buckets.back().name);
  if (const auto prefix = call.parameter("prefix")) xml.add("Prefix", *prefix);
  co_return co_await call.reply(xml);
}

Task<Result<void>> create_bucket(Call& call) {
  CAIRN_TRY(check_location(call, CAIRN_TRY(co_await read_small_body(call))));
  CAIRN_TRY(co_await metadata::retry_on_conflict([&] { return try_create_bucket(call); }));
  co_return co_await call.reply(call.response().add("Location", "/" + call.bucket_name));
}

Task<Result<void>> head_bucket(Call& call) {
  return call.reply(call.response().add("x-amz-bucket-region", call.services.options.region));
}

Task<Result<void>> delete_bucket(Call& call) {
  CAIRN_TRY(co_await objects::delete_bucket(call.services.objects, *call.bucket));
  co_return co_await call.reply(call.response(204));
}

Task<Result<void>> get_bucket_location(Call& call) {
  wire::XmlWriter xml("LocationConstraint");
  if (call.services.options.region != "us-east-1") xml.text(call.services.options.region);
  co_return co_await call.reply(xml);
}

Task<Result<void>> get_bucket_versioning(Call& call) {
  wire::XmlWriter xml("VersioningConfiguration");
  if (call.bucket->has_history()) {
    xml.add("Status", call.bucket->stored->versioning() == BucketRecord::ENABLED ? "Enabled" : "Suspended");
  }
  co_return co_await call.reply(xml);
}

Task<Result<void>> put_bucket_versioning(Call& call) {
  const auto xml = CAIRN_TRY(co_await read_xml(call, "VersioningConfiguration"));
  CAIRN_TRY(xml.allow_only({"Status", "MfaDelete"}));
  if (trim(CAIRN_TRY(xml.optional_text("MfaDelete")).value_or("Disabled")) != "Disabled") {
    co_return fail(Errc::not_implemented, "cairn does not support MFA delete");
  }
  const auto given = CAIRN_TRY(xml.optional_text("Status"));
  if (!given) co_return fail(Errc::illegal_versioning_configuration, "the configuration needs a <Status>");
  const std::string_view status = trim(*given);
  if (status != "Enabled" && status != "Suspended") {
    co_return fail(Errc::malformed_xml, "<Status> must be Enabled or Suspended");
  }
  CAIRN_TRY(co_await objects::update_bucket(call.services.objects, *call.bucket, [&](BucketRecord& bucket) {
    bucket.set_versioning(status == "Enabled" ? BucketRecord::ENABLED : BucketRecord::SUSPENDED);
  }));
  co_return co_await call.reply(call.response());
}

}  // namespace cairn::gateway
