// The job that gives deleted space back. Used from one event loop.
//
// It takes each segment that is up for review one step further:
//
//   state    condition                           step
//   open     its writer is idle, much garbage    retire the writer
//   open     no writer                           seal it, which fences any commit still on its way
//   sealed   no blob points into it              mark it dead
//   sealed   deletes have paused, much garbage   compact it
//   sealed   narrowed, and the drives are back   compact it, which widens it
//   sealed   deletes have paused                 end the review
//   dead     no reader has pinned it             remove its shards, then its record
#pragma once

#include "storage/upkeep/compactor.h"
#include "storage/upkeep/pacer.h"

namespace cairn::storage {

class Reclaimer {
 public:
  Reclaimer(Blobs& blobs, Pacer& pacer);

  // One step for each segment; while clean-up is held, it only seals. A step that fails is logged, and tried again in a
  // later pass.
  Task<Result<void>> run_pass();

 private:
  struct Review {
    SegmentId id;
    metadata::Revision request;  // changes with each delete in the segment
    metadata::Stored<record::Segment> segment = {};
  };

  // What earlier passes saw of a segment.
  struct Memory {
    metadata::Revision request = metadata::kAbsent;
    uint64_t rows = 0;
    int passes_unchanged = 0;
    int passes_waited = 0;
    int passes_to_skip = 0;
  };

  Task<Result<void>> step(Review review);
  void note_outcome(SegmentId segment, const Result<void>& outcome);
  Task<Result<void>> review_open(Review& review, const SegmentLayout& layout, Memory& memory);
  Task<Result<void>> review_sealed(Review& review, const SegmentLayout& layout, Memory& memory);
  Task<Result<void>> end_review(const Review& review);
  Task<Result<void>> compact(const Review& review);
  Task<Result<void>> remove(const Review& review);
  Task<Result<bool>> worth_compacting(const Review& review, const SegmentLayout& layout, uint64_t rows);

  metadata::Store& store_;
  Segments& segments_;
  Pacer& pacer_;
  Compactor compactor_;
  prometheus::Counter& freed_segments_;
  std::map<SegmentId, Memory> remembered_;  // from the last pass
  std::map<SegmentId, Memory> seen_;        // in this one
  std::vector<Review> to_compact_;
  bool may_free_ = false;
};

}  // namespace cairn::storage
