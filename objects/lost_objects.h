// Finds the names behind blobs.
#pragma once

#include <set>

#include "objects/context.h"
#include "objects/keys.h"
#include "objects/version.h"

namespace cairn::objects {

struct BlobUser {
  std::string bucket;
  std::string key;
  std::optional<VersionId> version = {};  // in a bucket that has had versioning
  std::optional<UploadId> upload = {};    // if it is a part of an open upload
};

// Up to `limit` of the versions and uploads that hold any of `blobs`. No index leads this way, so it reads them all.
Task<Result<std::vector<BlobUser>>> users_of(Context& context, const std::set<storage::BlobId>& blobs, size_t limit);

}  // namespace cairn::objects
