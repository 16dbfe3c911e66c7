// Chooses the drives to which shards move. No I/O.
#pragma once

#include "storage/upkeep/census.h"
#include "storage/upkeep/mender.h"

namespace cairn::storage {

// Keeps a tally of what it has planned, so that a sweep fills the drives evenly.
class MovePlanner {
 public:
  MovePlanner(std::shared_ptr<const Tier::View> view, placement::Domain survive,
              std::map<DriveId, uint64_t> stored_bytes)
      : view_(std::move(view)), survive_(survive), stored_bytes_(std::move(stored_bytes)) {}

  // The emptiest drives that can take those shards within the rule on failure domains. One that none can take is left
  // out. Where drives are too few, missing shards get them first, then damaged ones, and sound ones last.
  std::vector<Mender::Move> evacuate(const record::Segment& segment, ShardMask shards);

  // One move from the segment's fullest drive, if that brings two drives closer to each other.
  std::vector<Mender::Move> rebalance(const record::Segment& segment);

  // Whether the drives' fill differs by enough to be worth moving data.
  bool is_uneven() const;

 private:
  double fill(const Tier::Member& member, int64_t more_bytes = 0) const;
  const Tier::Member* emptiest_for(std::span<const DriveId> drives, int shard, const record::Segment& segment) const;
  void note_move(DriveId from, DriveId to, uint64_t bytes);

  std::shared_ptr<const Tier::View> view_;
  placement::Domain survive_;
  std::map<DriveId, uint64_t> stored_bytes_;
};

}  // namespace cairn::storage
