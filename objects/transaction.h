// One attempt at a change within a bucket: read, collect writes, then commit if nothing that was read has changed.
#pragma once

#include "objects/bucket.h"
#include "storage/blobs/references.h"

namespace cairn::objects {

class Transaction {
 public:
  // The bucket's record, and so its epoch and its versioning, is a precondition of the commit.
  static Task<Result<Transaction>> begin(metadata::Store& store, const Bucket& bucket);

  // Errc::conflict: begin again.
  Task<Result<void>> commit();

  void share(const record::Content& content);
  void release(const record::Content& content);

  metadata::Store& store;
  Bucket bucket;
  metadata::Batch batch = {};
  storage::References references = {};
};

}  // namespace cairn::objects
