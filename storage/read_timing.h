// How long one drive's reads have been taking. Safe to use from any thread: a lost update only blurs an estimate.
#pragma once

#include <atomic>

#include "base/time.h"

namespace cairn::storage {

class ReadTiming {
 public:
  void began() { ++under_way_; }
  void finished(Instant began, Instant now);

  // A read that takes longer than this is unusual for the drive.
  Duration allowance() const;

  // Whether the drive is idle, or has answered a read that began after `instant`.
  bool has_kept_up_with(Instant instant) const { return under_way_ == 0 || latest_answered_.load() > instant; }

  // A drive lags once several reads in a row have been overdue while its peers kept up.
  void note_overdue();
  void note_in_time() {
    if (overdue_in_a_row_.load(std::memory_order_relaxed) > 0) overdue_in_a_row_ = 0;
  }

  // Whether reads should go around the drive. Now and then it says no, so that a recovery is noticed.
  bool should_be_avoided(Instant now);
  bool lags() const;

 private:
  std::atomic<int> under_way_ = 0;
  std::atomic<Duration> mean_ = Duration(std::chrono::milliseconds(50));  // until there is a history to go by
  std::atomic<Duration> deviation_ = Duration();
  std::atomic<Instant> latest_answered_ = Instant();
  std::atomic<int> overdue_in_a_row_ = 0;
  std::atomic<Instant> next_probe_ = Instant();
};

}  // namespace cairn::storage
