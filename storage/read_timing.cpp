#include "storage/read_timing.h"

#include <algorithm>

namespace cairn::storage {
namespace {

constexpr std::memory_order kRelaxed = std::memory_order_relaxed;
constexpr std::chrono::milliseconds kLeastAllowance{2};
constexpr std::chrono::milliseconds kProbeInterval{250};
constexpr int kOverdueToLag = 4;

}  // namespace

// The estimator of TCP's retransmission timer, RFC 6298.
void ReadTiming::finished(Instant began, Instant now) {
  --under_way_;
  const Duration mean = mean_.load(kRelaxed);
  const Duration deviation = deviation_.load(kRelaxed);
  const Duration error = now - began - mean;
  mean_.store(mean + error / 8, kRelaxed);
  deviation_.store(deviation + (abs(error) - deviation) / 4, kRelaxed);
  if (began > latest_answered_.load(kRelaxed)) latest_answered_.store(began, kRelaxed);
}

Duration ReadTiming::allowance() const {
  return std::max<Duration>(kLeastAllowance, mean_.load(kRelaxed) + 4 * deviation_.load(kRelaxed));
}

void ReadTiming::note_overdue() {
  if (!lags()) ++overdue_in_a_row_;
}

bool ReadTiming::lags() const { return overdue_in_a_row_.load(kRelaxed) >= kOverdueToLag; }

bool ReadTiming::should_be_avoided(Instant now) {
  if (!lags()) return false;
  Instant due = next_probe_.load();
  return now < due || !next_probe_.compare_exchange_strong(due, now + kProbeInterval);
}

}  // namespace cairn::storage
