// How the segments stand against the drives as they are now.
#pragma once

#include "storage/segments/segments.h"

namespace cairn::storage {

// One segment's shards, by what is wrong with them.
struct Health {
  static Health of(const record::Segment& segment, const Tier::View& view);

  ShardMask unsound() const { return gone | down | damaged; }

  // How many more shards it can lose. Below 0, some of it cannot be read.
  int margin() const { return parity_shards - std::popcount(unsound()); }

  int parity_shards = 0;
  ShardMask gone = 0;      // on a drive that has left the store
  ShardMask down = 0;      // on one that is missing or failing
  ShardMask damaged = 0;   // with bad blocks that could not be mended
  ShardMask draining = 0;  // sound, on a drive that is to leave
};

inline uint64_t shard_bytes(const record::Segment& segment) { return segment.rows() * kBlockBytes; }

struct Census {
  // Reads every segment's record.
  static Task<Result<Census>> take(metadata::Reader& store, const Tier::View& view, const Segments& segments);

  std::map<DriveId, uint64_t> stored_bytes;  // has an entry for each drive that holds a shard
  std::map<int, uint64_t> unsound_segments_by_margin;
  uint64_t unsound_bytes = 0;
  uint64_t damaged_segments = 0;
  uint64_t untidy_segments = 0;  // narrowed, with strays, or with shards to drain
  std::optional<int> least_margin;
};

}  // namespace cairn::storage
