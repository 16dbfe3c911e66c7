#include "gateway/s3/fields/attributes.h"
#include "gateway/s3/fields/body.h"
#include "gateway/s3/fields/common.h"
#include "gateway/s3/handlers.h"
#include "objects/buckets.h"

namespace cairn::gateway {
namespace {

using objects::Pairs;

Task<Result<Pairs>> read_tags(Call& call, int max_count) {
  const auto xml = CAIRN_TRY(co_await read_xml(call, "Tagging"));
  CAIRN_TRY(xml.allow_only({"TagSet"}));
  const wire::XmlElement* set = CAIRN_TRY(xml.child("TagSet"));
  if (set == nullptr) co_return fail(Errc::malformed_xml, "<Tagging> needs a <TagSet>");
  CAIRN_TRY(set->allow_only({"Tag"}));
  Pairs tags;
  for (const wire::XmlElement& tag : set->children) {
    CAIRN_TRY(tag.allow_only({"Key", "Value"}));
    add_pair(tags, CAIRN_TRY(tag.required_text("Key")), CAIRN_TRY(tag.required_text("Value")));
  }
  CAIRN_TRY(objects::check_tags(tags, max_count));
  sort_by_name(tags);
  co_return tags;
}

Task<Result<void>> reply_with_tags(const Call& call, const Pairs& tags, wire::Response response) {
  wire::XmlWriter xml("Tagging");
  xml.open("TagSet");
  for (const auto& tag : tags) xml.open("Tag").add("Key", tag.name()).add("Value", tag.value()).close();
  co_return co_await call.reply(xml, std::move(response));
}

Task<Result<void>> set_object_tags(Call& call, Pairs tags, int status) {
  const auto id = CAIRN_TRY(version_from(call.parameter("versionId")));
  const auto tagged = CAIRN_TRY(co_await objects::set_object_tags(call.services.objects, call.object_name(), id, tags));
  wire::Response response = call.response(status);
  add_version_id(response, *call.bucket, tagged);
  co_return co_await call.reply(std::move(response));
}

Task<Result<void>> set_bucket_tags(Call& call, Pairs tags) {
  CAIRN_TRY(co_await objects::update_bucket(call.services.objects, *call.bucket,
                                            [&](objects::record::Bucket& bucket) { *bucket.mutable_tags() = tags; }));
  co_return co_await call.reply(call.response(204));
}

}  // namespace

Task<Result<void>> get_object_tagging(Call& call) {
  const objects::Object object = CAIRN_TRY(co_await requested_object(call));
  wire::Response response = call.response();
  add_version_id(response, *call.bucket, objects::VersionId::of(object.version.record));
  co_return co_await reply_with_tags(call, object.version->attributes().tags(), std::move(response));
}

Task<Result<void>> put_object_tagging(Call& call) {
  co_return co_await set_object_tags(call, CAIRN_TRY(co_await read_tags(call, objects::kMaxObjectTags)), 200);
}

Task<Result<void>> delete_object_tagging(Call& call) { return set_object_tags(call, {}, 204); }

Task<Result<void>> get_bucket_tagging(Call& call) {
  if (call.bucket->stored->tags().empty()) co_return fail(Errc::no_such_tag_set, "The TagSet does not exist");
  co_return co_await reply_with_tags(call, call.bucket->stored->tags(), call.response());
}

Task<Result<void>> put_bucket_tagging(Call& call) {
  co_return co_await set_bucket_tags(call, CAIRN_TRY(co_await read_tags(call, objects::kMaxBucketTags)));
}

Task<Result<void>> delete_bucket_tagging(Call& call) { return set_bucket_tags(call, {}); }

}  // namespace cairn::gateway
