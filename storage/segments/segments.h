// Opens and finds segments, and knows which of them this server is using. Safe to use from any event loop.
#pragma once

#include <map>
#include <mutex>

#include "metadata/id_source.h"
#include "storage/segments/damage_reports.h"
#include "storage/segments/segment_writer.h"

namespace cairn::storage {

class Segments {
 public:
  struct Plan {
    record::Segment::Kind kind;
    uint64_t payload_bytes;  // expected, or 0 if unknown
    bool use_reserve = false;
  };

  // Spares a segment's shards for a slow reader, even after its blobs are gone. Correctness never rests on it.
  using Pin = std::shared_ptr<const void>;

  Segments(StoreId store_id, WriterId writer, metadata::Store& store, metadata::IdSource& ids, Tier& tier)
      : store_id_(store_id), writer_(writer), store_(store), ids_(ids), tier_(tier) {}

  // Records a new segment, then makes its shards: no shard exists that the metadata does not know of. A packed
  // segment's writer is kept alive here until `retire`.
  Task<Result<std::shared_ptr<SegmentWriter>>> open(Plan plan);

  void retire(SegmentId segment);

  // Nothing, once no blob of this server can come to point into the segment.
  std::optional<uint64_t> rows_written(SegmentId segment) const;

  // Errc::absent for a segment that has been freed.
  Task<Result<SegmentLayout>> find(SegmentId segment);
  Result<SegmentLayout> layout_of(SegmentId id, const record::Segment& segment) const {
    return SegmentLayout::of(store_id_, id, segment, tier_);
  }

  Pin pin(std::vector<SegmentId> segments);
  bool pinned(SegmentId segment) const;

  Tier& tier() const { return tier_; }
  DamageReports& damage() { return damage_; }

 private:
  // Adds each drive that refuses its shard to `refused`.
  Task<Result<std::shared_ptr<SegmentWriter>>> open_on(const placement::Placement& placement, Plan plan,
                                                       std::vector<DriveId>& refused);

  StoreId store_id_;
  WriterId writer_;
  metadata::Store& store_;
  metadata::IdSource& ids_;
  Tier& tier_;
  DamageReports damage_;

  mutable std::mutex mutex_;
  std::map<SegmentId, const SegmentWriter*> writers_;
  std::map<SegmentId, size_t> pins_;
  std::map<SegmentId, std::shared_ptr<SegmentWriter>> kept_open_;  // last, because its writers leave writers_
};

}  // namespace cairn::storage
