// The job that gives deleted space back. Used from one event loop.
//
// It takes each segment that is up for review one step further:
//
//   state    condition                           step
//   open     its writer is idle, much garbage    retire the writer
//   open     no writer                           seal it, which fences any commit still on its way
//   sealed   no blob points into it              mark it dead
//   sealed   deletes have paused, much garbage   compact it
//   sealed   deletes have paused                 end the review
//   dead     no reader has pinned it             remove its shards, then its record
#pragma once

#include "storage/reclaim/compactor.h"

namespace cairn::storage {

class Reclaimer {
 public:
  explicit Reclaimer(Blobs& blobs);

  // One step for each segment. A step that fails is logged, and tried again in a later pass.
  Task<Result<void>> run_pass();

  // Makes the pass under way return soon.
  void stop() { stopping_ = true; }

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
  Task<Result<void>> seal(Review& review, const SegmentLayout& layout);
  Task<Result<void>> end_review(const Review& review);
  Task<Result<void>> compact(SegmentId segment);
  Task<Result<void>> remove(const Review& review, const SegmentLayout& layout);
  Task<Result<void>> commit_state(Review& review, record::Segment::State state, metadata::Batch batch = {});
  Task<Result<bool>> worth_compacting(const SegmentLayout& layout, uint64_t rows);

  metadata::Store& store_;
  Segments& segments_;
  Compactor compactor_;
  prometheus::Counter& freed_segments_;
  std::map<SegmentId, Memory> remembered_;  // from the last pass
  std::map<SegmentId, Memory> seen_;        // in this one
  std::vector<SegmentId> to_compact_;
  bool stopping_ = false;
};

}  // namespace cairn::storage
