// The parts of a version. A short list lies in the version's record, and a long one in pages beside it.
//
// Reads fail with Errc::conflict if the pages were deleted after the version was read.
#pragma once

#include "objects/transaction.h"
#include "storage/blobs/blob_reader.h"

namespace cairn::objects {

struct PartRun {
  uint64_t offset = 0;  // of the first in the object
  std::vector<record::Content> parts = {};
};

// The parts that overlap the bytes. An object that was uploaded whole is its own only part.
Task<Result<PartRun>> parts_in_range(metadata::Reader& store, const record::Version& version, uint64_t offset,
                                     uint64_t length);

// `count` parts from `first`, which counts from 0, or as many as there are.
Task<Result<PartRun>> parts_by_index(metadata::Reader& store, const record::Version& version, uint32_t first,
                                     uint32_t count);

// The blobs that hold those bytes of the object.
std::vector<storage::BlobRange> blob_ranges(const PartRun& run, uint64_t offset, uint64_t length);

// Gives `version` these parts, and takes over their references. `list_id` is unused so far.
void attach_parts(Transaction& transaction, record::Version& version, std::vector<record::Content> parts,
                  uint64_t list_id);

// Drops every reference that `version` holds, and its pages.
Task<Result<void>> release_version(Transaction& transaction, const record::Version& version);

}  // namespace cairn::objects
