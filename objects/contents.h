// Moves the bytes of objects and parts in and out.
#pragma once

#include "base/byte_source.h"
#include "objects/context.h"
#include "objects/part_list.h"
#include "objects/version.h"
#include "storage/blobs/pending_blob.h"

namespace cairn::objects {

// Bytes that are durable, and that no name refers to yet.
struct NewContent {
  // Gives the blobs one more reference, which for a fresh blob is its first.
  void join(Transaction& transaction) const;

  record::Content content;
  std::optional<storage::PendingBlob> fresh_blob = {};  // otherwise the blobs are shared with another object
};

// Stores all of `source`.
Task<Result<NewContent>> receive(Context& context, ByteSource& source, std::optional<ChecksumAlgorithm> algorithm);

// A version that was found under a name.
struct Object {
  ObjectName name;
  StoredVersion version;
};

// The first bytes have been read already, so that a response can still turn into an error.
struct Reading {
  storage::BlobReader reader;
  Slices first;
};

// These fail with Errc::conflict if the object has been replaced or deleted since it was found: find it again.
Task<Result<Reading>> read(Context& context, const Object& object, uint64_t offset, uint64_t length);

// Those bytes as a content of their own, which shares the object's blobs if it begins and ends where they do, and they
// are not many small ones.
Task<Result<NewContent>> excerpt(Context& context, const Object& object, uint64_t offset, uint64_t length,
                                 std::optional<ChecksumAlgorithm> algorithm);

// Reads the bytes for their digests alone.
Task<Result<record::Content>> digest(Context& context, const Object& object, uint64_t offset, uint64_t length,
                                     std::optional<ChecksumAlgorithm> algorithm);

}  // namespace cairn::objects
