// What S3 answers for features that are not switched on. Tools such as Terraform read them all.

#include <algorithm>

#include "gateway/s3/fields/body.h"
#include "gateway/s3/fields/common.h"
#include "gateway/s3/handlers.h"
#include "wire/s3/s3_error.h"

namespace cairn::gateway {
namespace {

struct Unconfigured {
  std::string_view subresource;
  int status;
  std::string_view name;  // of the error, or of the document
};

constexpr auto kUnconfigured = std::to_array<Unconfigured>({
    {"accelerate", 200, "AccelerateConfiguration"},
    {"logging", 200, "BucketLoggingStatus"},
    {"notification", 200, "NotificationConfiguration"},
    {"requestPayment", 200, "RequestPaymentConfiguration"},
    {"cors", 404, "NoSuchCORSConfiguration"},
    {"encryption", 404, "ServerSideEncryptionConfigurationNotFoundError"},
    {"lifecycle", 404, "NoSuchLifecycleConfiguration"},
    {"object-lock", 404, "ObjectLockConfigurationNotFoundError"},
    {"ownershipControls", 404, "OwnershipControlsNotFoundError"},
    {"policy", 404, "NoSuchBucketPolicy"},
    {"policyStatus", 404, "NoSuchBucketPolicy"},
    {"publicAccessBlock", 404, "NoSuchPublicAccessBlockConfiguration"},
    {"replication", 404, "ReplicationConfigurationNotFoundError"},
    {"website", 404, "NoSuchWebsiteConfiguration"},
});

}  // namespace

Task<Result<void>> get_unconfigured(Call& call) {
  const auto* answer = std::ranges::find_if(
      kUnconfigured, [&](const Unconfigured& each) { return call.parameter(each.subresource).has_value(); });
  if (answer == kUnconfigured.end()) co_return fail(Errc::not_implemented, "cairn does not support this subresource");
  wire::XmlWriter xml =
      answer->status == 200
          ? wire::XmlWriter(answer->name)
          : wire::error_document(answer->name, "the bucket has no such configuration", call.request_id);
  if (answer->subresource == "requestPayment") xml.add("Payer", "BucketOwner");
  co_return co_await call.reply(xml, call.response(answer->status));
}

// Everything is private to the bucket's owner.
Task<Result<void>> get_acl(Call& call) {
  if (!call.key.empty()) CAIRN_TRY(co_await requested_object(call));
  const Identity& owner = call.bucket->stored->owner();
  wire::XmlWriter xml("AccessControlPolicy");
  add_identity(xml, "Owner", owner);
  xml.open("AccessControlList").open("Grant");
  xml.open("Grantee", R"(xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="CanonicalUser")");
  xml.add("ID", canonical_id(owner)).add("DisplayName", owner.name()).close().add("Permission", "FULL_CONTROL");
  co_return co_await call.reply(xml);
}

// Any canned ACL that gets this far asks for what holds already.
Task<Result<void>> put_acl(Call& call) {
  if (!call.header("x-amz-acl") || !CAIRN_TRY(co_await read_small_body(call)).empty()) {
    co_return fail(Errc::not_implemented, "cairn does not support access control lists");
  }
  if (!call.key.empty()) CAIRN_TRY(co_await requested_object(call));
  co_return co_await call.reply(call.response());
}

}  // namespace cairn::gateway
