// The changes that one commit makes to blobs' reference counts.
#pragma once

#include <map>

#include "metadata/store.h"
#include "storage/keys.h"

namespace cairn::storage {

class References {
 public:
  void add(BlobId blob) { ++change_by_blob_[blob]; }
  void drop(BlobId blob) { --change_by_blob_[blob]; }

  // Adds the changes to `batch`, by compare-and-set. The batch that drops a blob's last reference erases the blob and
  // puts its segments up for review. Errc::conflict if a blob that gains a reference is already gone.
  Task<Result<void>> join(metadata::Batch& batch, metadata::Reader& store) const;

 private:
  std::map<BlobId, int64_t> change_by_blob_;
};

}  // namespace cairn::storage
