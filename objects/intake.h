// Cuts a sender's bytes into pieces, within a budget. Used from one event loop.
#pragma once

#include "base/async/budget.h"
#include "base/byte_source.h"

namespace cairn::objects {

// A sender that is slow while others wait for memory has its piece cut short, and holds none until it sends again.
class Intake {
 public:
  Intake(ByteSource& source, Budget& budget) : source_(source), budget_(budget) {}

  // Up to `max_bytes`. Empty only once the source has ended.
  Task<Result<Slice>> next(size_t max_bytes);

 private:
  Task<Result<size_t>> fill(MutableBytes buffer);

  ByteSource& source_;
  Budget& budget_;
  bool stalled_ = false;
  size_t short_pieces_ = 0;
};

}  // namespace cairn::objects
