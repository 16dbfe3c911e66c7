// Making, changing, listing and deleting buckets.
#pragma once

#include <functional>

#include "objects/bucket.h"
#include "objects/context.h"

namespace cairn::objects {

// Succeeds, and changes nothing, if `owner` has that bucket already. `conditions` must also hold at the commit, or it
// fails with Errc::conflict.
Task<Result<void>> create_bucket(Context& context, std::string_view name, const record::Owner& owner,
                                 metadata::Batch conditions);

// Applies `change` to the bucket's latest record.
Task<Result<void>> update_bucket(Context& context, const Bucket& bucket, std::function<void(record::Bucket&)> change);

// Errc::bucket_not_empty if it holds any version. Open uploads are aborted.
Task<Result<void>> delete_bucket(Context& context, const Bucket& bucket);

struct BucketListing {
  struct Entry {
    std::string name;
    WallTime created;
  };

  std::vector<Entry> buckets;
  bool truncated = false;
};

Task<Result<BucketListing>> list_buckets(Context& context, uint64_t owner, std::string_view prefix,
                                         std::string_view after, size_t limit);

// Makes `batch` fail if `owner` has a bucket.
void require_no_buckets(metadata::Batch& batch, uint64_t owner);

}  // namespace cairn::objects
