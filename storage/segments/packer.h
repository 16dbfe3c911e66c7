// Writes small pieces of many blobs in shared stripes. Used from one event loop.
#pragma once

#include <array>
#include <deque>

#include "storage/segments/segments.h"

namespace cairn::storage {

// Durable bytes, with the share of their segment's writer that lets a blob be committed there.
struct Written {
  record::Extent extent;
  std::shared_ptr<SegmentWriter> segment;
};

// Whatever arrives while one stripe is being flushed becomes the next, so a lone writer waits on no timer.
class Packer {
 public:
  Packer(Segments& segments, Budget& stripe_budget, bool use_reserve)
      : segments_(segments), stripe_budget_(stripe_budget), use_reserve_(use_reserve) {}

  // Returns once `piece`, which is not empty, would survive a power cut with the tier's full parity.
  Task<Result<Written>> write(Slice piece);

 private:
  struct Waiter {
    Slice piece;
    Result<Written> outcome = {};
    Waker waker = {};
  };

  // Writes one stripe at a time to its own segment.
  struct Lane {
    uint64_t least_bytes;  // that must be waiting for it to write
    std::weak_ptr<SegmentWriter> segment = {};
    bool writing = false;
  };

  Task<> write_waiting(Lane& lane);
  std::vector<Waiter*> take_stripe();
  Task<Result<Written>> write_stripe(Lane& lane, std::span<const Slice> pieces);
  Task<Result<std::shared_ptr<SegmentWriter>>> open_segment(Lane& lane);

  Segments& segments_;
  Budget& stripe_budget_;
  bool use_reserve_;
  std::array<Lane, 2> lanes_{{{1}, {1_MiB}}};  // under load, one codes a stripe while the other's is written
  std::deque<Waiter*> waiting_;
  uint64_t waiting_bytes_ = 0;
};

}  // namespace cairn::storage
