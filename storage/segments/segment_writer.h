// The one writer of an open segment. Used from one event loop; `rows` may be read from any.
#pragma once

#include <atomic>

#include "base/async/budget.h"
#include "metadata/records.h"
#include "storage/segments/layout.h"

namespace cairn::storage {

// While a share of the writer is held, blobs that point into its segment can be committed. The reclaimer seals the
// segment once the last share is gone.
class SegmentWriter {
 public:
  SegmentWriter(SegmentLayout layout, record::Segment segment, Drive::Plan plan)
      : layout_(std::move(layout)),
        stored_{std::move(segment)},
        allocated_bytes_(plan.allocate ? plan.expected_bytes : 0),
        use_reserve_(plan.use_reserve) {}

  // Commits the segment's record. Comes before any other call.
  Task<Result<void>> record_in(metadata::Store& store);

  const SegmentLayout& layout() const { return layout_; }
  bool is_streamed() const { return stored_->kind() == record::Segment::STREAMED; }
  uint64_t rows() const { return rows_; }

  // False once a write has failed or a drive is in doubt: new stripes would not have their full parity here.
  bool sound() const;

  // Writes `pieces`, end to end, as the next stripe, and returns its extent. With Flush::now, one call at a time.
  Task<Result<record::Extent>> append(std::span<const Slice> pieces, Flush flush, Budget& budget);

  // Returns once every stripe that was appended would survive a power cut.
  Task<Result<void>> flush();

  // Makes `batch` fail if the segment has been sealed. A streamed segment is sealed by that batch, with its one blob.
  void join(metadata::Batch& batch) const;

 private:
  template <class Call>
  Task<Result<void>> on_every_shard(Call call);
  Task<Result<void>> check_room(uint64_t cell_bytes);
  Task<Result<void>> prepare(int shard, uint64_t offset_bytes);

  SegmentLayout layout_;
  metadata::Stored<record::Segment> stored_;
  uint64_t allocated_bytes_;
  bool use_reserve_;
  std::atomic<uint64_t> rows_ = 0;
  uint64_t prepared_end_bytes_ = 0;
  bool failed_ = false;
};

}  // namespace cairn::storage
