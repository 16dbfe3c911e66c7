#include "gateway/routes.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "gateway/auth/authenticator.h"
#include "gateway/s3/handlers.h"
#include "gateway/system/handlers.h"

namespace cairn::gateway {
namespace {

using enum wire::Method;
using enum Target;
using enum Access;

constexpr std::string_view kReadParameters =
    "versionId partNumber response-cache-control response-content-disposition response-content-encoding "
    "response-content-language response-content-type response-expires";
constexpr unsigned kConditions = honours_if_match | honours_if_none_match;

// The first route that fits is taken, so those with a selector come before those without.
// clang-format off
constexpr auto kRoutes = std::to_array<Route>({
  {"GetObjectTagging",        get,     object,  "tagging",    bucket_owner, get_object_tagging, "versionId"},
  {"GetObjectAttributes",     get,     object,  "attributes", bucket_owner, get_object_attributes, "versionId"},
  {"GetObjectAcl",            get,     object,  "acl",        bucket_owner, get_acl, "versionId"},
  {"ListParts",               get,     object,  "uploadId",   bucket_owner, list_parts, "max-parts part-number-marker encoding-type"},
  {"GetObject",               get,     object,  "",           bucket_owner, get_object, kReadParameters},
  {"HeadObject",              head,    object,  "",           bucket_owner, get_object, kReadParameters},
  {"PutObjectTagging",        put,     object,  "tagging",    bucket_owner, put_object_tagging, "versionId"},
  {"PutObjectAcl",            put,     object,  "acl",        bucket_owner, put_acl, "versionId"},
  {"UploadPartCopy",          put,     object,  "uploadId",   bucket_owner, upload_part_copy, "partNumber", honours_copy_source | honours_copy_range},
  {"UploadPart",              put,     object,  "uploadId",   bucket_owner, upload_part, "partNumber"},
  {"CopyObject",              put,     object,  "",           bucket_owner, copy_object, "", kConditions | honours_copy_source},
  {"PutObject",               put,     object,  "",           bucket_owner, put_object, "", kConditions},
  {"CreateMultipartUpload",   post,    object,  "uploads",    bucket_owner, create_multipart_upload},
  {"CompleteMultipartUpload", post,    object,  "uploadId",   bucket_owner, complete_multipart_upload, "", kConditions},
  {"DeleteObjectTagging",     delete_, object,  "tagging",    bucket_owner, delete_object_tagging, "versionId"},
  {"AbortMultipartUpload",    delete_, object,  "uploadId",   bucket_owner, abort_multipart_upload},
  {"DeleteObject",            delete_, object,  "",           bucket_owner, delete_object, "versionId", honours_if_match},

  {"ListObjectsV2",           get,     bucket,  "list-type",  bucket_owner, list_objects_v2, "prefix delimiter max-keys encoding-type continuation-token start-after fetch-owner"},
  {"ListObjectVersions",      get,     bucket,  "versions",   bucket_owner, list_object_versions, "prefix delimiter max-keys encoding-type key-marker version-id-marker"},
  {"ListMultipartUploads",    get,     bucket,  "uploads",    bucket_owner, list_multipart_uploads, "prefix delimiter max-uploads encoding-type key-marker upload-id-marker"},
  {"GetBucketLocation",       get,     bucket,  "location",   bucket_owner, get_bucket_location},
  {"GetBucketVersioning",     get,     bucket,  "versioning", bucket_owner, get_bucket_versioning},
  {"GetBucketTagging",        get,     bucket,  "tagging",    bucket_owner, get_bucket_tagging},
  {"GetBucketAcl",            get,     bucket,  "acl",        bucket_owner, get_acl},
  {"GetBucketAccelerateConfiguration",   get, bucket, "accelerate",        bucket_owner, get_unconfigured},
  {"GetBucketCors",                      get, bucket, "cors",              bucket_owner, get_unconfigured},
  {"GetBucketEncryption",                get, bucket, "encryption",        bucket_owner, get_unconfigured},
  {"GetBucketLifecycleConfiguration",    get, bucket, "lifecycle",         bucket_owner, get_unconfigured},
  {"GetBucketLogging",                   get, bucket, "logging",           bucket_owner, get_unconfigured},
  {"GetBucketNotificationConfiguration", get, bucket, "notification",      bucket_owner, get_unconfigured},
  {"GetBucketOwnershipControls",         get, bucket, "ownershipControls", bucket_owner, get_unconfigured},
  {"GetBucketPolicy",                    get, bucket, "policy",            bucket_owner, get_unconfigured},
  {"GetBucketPolicyStatus",              get, bucket, "policyStatus",      bucket_owner, get_unconfigured},
  {"GetBucketReplication",               get, bucket, "replication",       bucket_owner, get_unconfigured},
  {"GetBucketRequestPayment",            get, bucket, "requestPayment",    bucket_owner, get_unconfigured},
  {"GetBucketWebsite",                   get, bucket, "website",           bucket_owner, get_unconfigured},
  {"GetObjectLockConfiguration",         get, bucket, "object-lock",       bucket_owner, get_unconfigured},
  {"GetPublicAccessBlock",               get, bucket, "publicAccessBlock", bucket_owner, get_unconfigured},
  {"ListObjects",             get,     bucket,  "",           bucket_owner, list_objects, "prefix delimiter max-keys encoding-type marker"},
  {"HeadBucket",              head,    bucket,  "",           bucket_owner, head_bucket},
  {"PutBucketVersioning",     put,     bucket,  "versioning", bucket_owner, put_bucket_versioning},
  {"PutBucketTagging",        put,     bucket,  "tagging",    bucket_owner, put_bucket_tagging},
  {"PutBucketAcl",            put,     bucket,  "acl",        bucket_owner, put_acl},
  {"CreateBucket",            put,     bucket,  "",           any_user,     create_bucket},
  {"DeleteObjects",           post,    bucket,  "delete",     bucket_owner, delete_objects},
  {"DeleteBucketTagging",     delete_, bucket,  "tagging",    bucket_owner, delete_bucket_tagging},
  {"DeleteBucket",            delete_, bucket,  "",           bucket_owner, delete_bucket},

  {"ListBuckets",             get,     service, "",           any_user,     list_buckets, "prefix max-buckets continuation-token bucket-region"},

  {"Live",                    get,     own,     "live",        anyone,        report_health},
  {"Live",                    head,    own,     "live",        anyone,        report_health},
  {"Ready",                   get,     own,     "ready",       anyone,        report_readiness},
  {"Ready",                   head,    own,     "ready",       anyone,        report_readiness},
  {"Metrics",                 get,     own,     "metrics",     metrics_token, report_metrics},
  {"ListUsers",               get,     own,     "admin/users", root,          list_users},
  {"AddUser",                 post,    own,     "admin/users", root,          add_user, "name"},
  {"RemoveUser",              delete_, own,     "admin/users", root,          remove_user, "name"},
  {"Status",                  get,     own,     "admin/status",          root, report_status},
  {"StartScrub",              post,    own,     "admin/scrub",           root, start_scrub, "deep"},
  {"AddDrive",                post,    own,     "admin/drives/add",      root, add_drive, "name"},
  {"DrainDrive",              post,    own,     "admin/drives/drain",    root, drain_drive, "name"},
  {"BackUpMetadata",          get,     own,     "admin/metadata/backup", root, back_up_metadata},
  {"AcceptRestoredMetadata",  post,    own,     "admin/metadata/accept", root, accept_restored_metadata},
});
// clang-format on

Target target_of(const Call& call) {
  if (call.bucket_name == kSystemBucket && !call.is_virtual_hosted) return Target::own;
  if (!call.key.empty()) return Target::object;
  return call.bucket_name.empty() ? Target::service : Target::bucket;
}

bool selects(const Call& call, const Route& route) {
  if (route.target == Target::own) return call.key == route.selector;
  const bool needs_source = (route.honours & honours_copy_source) != 0;
  if (needs_source && !call.header("x-amz-copy-source") && !call.parameter("x-amz-copy-source")) return false;
  return route.selector.empty() || call.parameter(route.selector);
}

// S3 leaves parameters that begin with "x-" to its clients, and x-amz- ones are checked as headers.
bool takes(const Route& route, std::string_view parameter) {
  if (parameter == route.selector || to_lower(parameter.substr(0, 2)) == "x-" || is_signing_parameter(parameter))
    return true;
  for (std::string_view names = route.parameters; !names.empty();) {
    if (take_until(names, ' ') == parameter) return true;
  }
  return false;
}

}  // namespace

Result<const Route*> find_route(const Call& call) {
  const Target target = target_of(call);
  const auto* route = std::ranges::find_if(kRoutes, [&](const Route& each) {
    return each.method == call.request.method && each.target == target && selects(call, each);
  });
  if (route == kRoutes.end()) {
    return fail(Errc::not_implemented, "cairn does not support this {} request", call.request.method_name);
  }
  for (const auto& [name, value] : call.uri.query.parameters) {
    if (takes(*route, name)) continue;
    return fail(Errc::not_implemented, "cairn does not support ?{} on this {} request", name, call.request.method_name);
  }
  return route;
}

}  // namespace cairn::gateway
