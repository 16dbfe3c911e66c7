// The job that brings segments back to full parity, empties draining drives and evens out the fill. Used from one
// event loop.
//
// It keeps no list of its own: what is left to do follows from the segments' records and the drives at hand, so it
// resumes after a restart by looking again.
#pragma once

#include "storage/upkeep/healer.h"
#include "storage/upkeep/move_planner.h"

namespace cairn::storage {

class Repairer {
 public:
  // A drive that is missing or failing has its shards made anew elsewhere after `patience`.
  Repairer(Blobs& blobs, Healer& healer, Pacer& pacer, Duration patience);

  // Mends what reads have reported. If the drives have changed or work was left, it then sweeps the segments, the most
  // endangered first. Call it about once a second.
  Task<Result<void>> run_pass();

  bool is_moving() const { return sweeping_; }
  uint64_t sweeps_ended() const { return sweeps_ended_; }
  const std::optional<Error>& last_failure() const { return last_failure_; }

 private:
  enum class DriveState { up, down, given_up, draining };
  using DriveStates = std::map<DriveId, DriveState>;

  struct Sweep {
    bool takes(const record::Segment& segment) const;

    std::shared_ptr<const Tier::View> view;
    DriveStates states;
    MovePlanner planner;
    std::optional<int> margin = {};  // of the segments to take now; unset: the sound ones
    bool rebalancing = false;
  };

  DriveStates look_at_drives();
  Task<Result<void>> mend_reported();
  Task<Result<void>> run_sweeps(DriveStates states);
  Task<Result<bool>> run_sweep(Sweep& sweep);
  Task<Result<void>> tend(Sweep& sweep, SegmentId id, metadata::Stored<record::Segment> segment);
  Task<Result<void>> restore_parity(Sweep& sweep, SegmentId id, metadata::Stored<record::Segment> segment);
  Task<Result<void>> tidy(Sweep& sweep, SegmentId id, metadata::Stored<record::Segment> segment);
  Task<Result<void>> close(SegmentId id, metadata::Stored<record::Segment>& segment);

  metadata::Store& store_;
  Segments& segments_;
  Healer& healer_;
  Pacer& pacer_;
  Duration patience_;
  std::map<DriveId, Instant> down_since_;
  DriveStates swept_states_;
  Instant next_sweep_;
  Duration retry_delay_;
  uint64_t sweeps_ended_ = 0;
  bool work_is_left_ = false;
  bool sweeping_ = false;
  std::optional<Error> last_failure_;
};

}  // namespace cairn::storage
