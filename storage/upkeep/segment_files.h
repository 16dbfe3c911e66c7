// What the jobs that look after segments all need to know of one.
#pragma once

#include "storage/blobs/pending_blob.h"

namespace cairn::storage {

// The sum over the blobs that point into the segment.
Task<Result<Holding>> total_holding(metadata::Reader& store, SegmentId segment);

// The drive and index of every file that may exist for the segment, strays too.
std::vector<std::pair<DriveId, int>> files_of(const record::Segment& segment);

// Succeeds for a drive that has left the store, and fails for one that is missing and may come back.
Task<Result<void>> remove_shard(const Tier& tier, DriveId drive, ShardId shard);

// Fences whatever writer the open segment had.
Task<Result<void>> seal_segment(metadata::Store& store, const SegmentLayout& layout,
                                metadata::Stored<record::Segment>& segment);

// Commits the record if it is still as it was read, and notes its new revision.
Task<Result<void>> save_segment(metadata::Store& store, SegmentId id, metadata::Stored<record::Segment>& segment,
                                metadata::Batch batch = {});

}  // namespace cairn::storage
