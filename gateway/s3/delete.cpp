#include <map>

#include "base/text.h"
#include "gateway/s3/fields/body.h"
#include "gateway/s3/fields/common.h"
#include "gateway/s3/handlers.h"
#include "wire/s3/s3_error.h"

namespace cairn::gateway {
namespace {

constexpr size_t kMaxKeysPerDelete = 1000;

// The views are of the request's document.
struct Item {
  std::string_view key;
  std::optional<std::string_view> version;
  std::optional<std::string_view> etag;
  Result<objects::Deletion> outcome = {};
};

// White space is part of a key, but of no other field.
Result<std::optional<std::string_view>> trimmed_text(const wire::XmlElement& xml, std::string_view child) {
  return CAIRN_TRY_SYNC(xml.optional_text(child)).transform(trim);
}

Result<bool> is_quiet(const wire::XmlElement& xml) {
  const std::string quiet = to_lower(CAIRN_TRY_SYNC(trimmed_text(xml, "Quiet")).value_or("false"));
  if (quiet == "true" || quiet == "1") return true;
  if (quiet == "false" || quiet == "0") return false;
  return fail(Errc::malformed_xml, "<Quiet> must be true or false");
}

Result<std::vector<Item>> items_in(const wire::XmlElement& xml) {
  CAIRN_TRY_SYNC(xml.allow_only({"Object", "Quiet"}));
  std::vector<Item> items;
  for (const wire::XmlElement& object : xml.children) {
    if (object.name != "Object") continue;
    CAIRN_TRY_SYNC(object.allow_only({"Key", "VersionId", "ETag", "LastModifiedTime", "Size"}));
    if (!object.allow_only({"Key", "VersionId", "ETag"})) {
      return fail(Errc::not_implemented, "cairn does not support deletes that depend on a time or a size");
    }
    items.push_back({CAIRN_TRY_SYNC(object.required_text("Key")), CAIRN_TRY_SYNC(trimmed_text(object, "VersionId")),
                     CAIRN_TRY_SYNC(trimmed_text(object, "ETag"))});
  }
  if (items.empty() || items.size() > kMaxKeysPerDelete) {
    return fail(Errc::malformed_xml, "<Delete> must hold from 1 to {} objects", kMaxKeysPerDelete);
  }
  return items;
}

Task<Result<objects::Deletion>> delete_item(const Call& call, const Item& item) {
  CAIRN_TRY(objects::check_key(item.key));
  const auto version = CAIRN_TRY(version_from(item.version));
  co_return co_await objects::delete_object(call.services.objects, {*call.bucket, item.key}, version, item.etag);
}

Task<Result<void>> delete_in_turn(const Call& call, std::span<Item* const> items) {
  for (Item* item : items) item->outcome = co_await delete_item(call, *item);
  co_return {};
}

void add_outcome(wire::XmlWriter& xml, const Item& item) {
  xml.open(item.outcome ? "Deleted" : "Error").add("Key", item.key);
  if (item.version) xml.add("VersionId", *item.version);
  if (!item.outcome) {
    xml.add("Code", wire::s3_error_for(item.outcome.error().code).name).add("Message", item.outcome.error().message);
  } else if (item.outcome->is_delete_marker) {
    xml.add_flag("DeleteMarker", true).add("DeleteMarkerVersionId", item.outcome->version->to_string());
  }
  xml.close();
}

}  // namespace

Task<Result<void>> delete_object(Call& call) {
  const auto deletion =
      CAIRN_TRY(co_await delete_item(call, {call.key, call.parameter("versionId"), call.header("if-match")}));
  wire::Response response = call.response(204);
  if (deletion.version) add_version_id(response, *call.bucket, *deletion.version);
  if (deletion.is_delete_marker) response.add("x-amz-delete-marker", "true");
  co_return co_await call.reply(std::move(response));
}

Task<Result<void>> delete_objects(Call& call) {
  const auto request = CAIRN_TRY(co_await read_xml(call, "Delete", BodyChecksum::required));
  std::vector<Item> items = CAIRN_TRY(items_in(request));
  const bool quiet = CAIRN_TRY(is_quiet(request));

  // Different keys go side by side and share their flushes. One key's versions would only get in each other's way.
  std::map<std::string_view, std::vector<Item*>> items_by_key;
  for (Item& item : items) items_by_key[item.key].push_back(&item);
  std::vector<Task<Result<void>>> deletions;
  deletions.reserve(items_by_key.size());
  for (const auto& [key, same_key] : items_by_key) deletions.push_back(delete_in_turn(call, same_key));
  CAIRN_TRY(co_await all_succeed(std::move(deletions)));

  wire::XmlWriter xml("DeleteResult");
  for (const Item& item : items) {
    if (!quiet || !item.outcome) add_outcome(xml, item);
  }
  co_return co_await call.reply(xml);
}

}  // namespace cairn::gateway
