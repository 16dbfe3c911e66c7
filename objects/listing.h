// Listings of a bucket's objects, versions and uploads, in unsigned byte order of their keys.
//
// What a visitor is given lasts only for that call.
#pragma once

#include "objects/bucket.h"
#include "objects/context.h"
#include "objects/key_walk.h"
#include "objects/version.h"

namespace cairn::objects {

using VersionVisitor = std::function<void(std::string_view key, const record::Version& version, bool is_latest)>;
using UploadVisitor = std::function<void(std::string_view key, UploadId id, const record::Upload& upload)>;

Task<Result<ListEnd>> list_objects(Context& context, const Bucket& bucket, const ListQuery& query,
                                   VersionVisitor visit);

// Each key's versions come newest first. With `after_version`, the key `query.after` goes on from there.
Task<Result<ListEnd>> list_versions(Context& context, const Bucket& bucket, const ListQuery& query,
                                    std::optional<VersionId> after_version, VersionVisitor visit);

Task<Result<ListEnd>> list_uploads(Context& context, const Bucket& bucket, const ListQuery& query,
                                   std::optional<UploadId> after_upload, UploadVisitor visit);

}  // namespace cairn::objects
