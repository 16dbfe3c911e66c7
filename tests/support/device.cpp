#include "tests/support/device.h"

#include "base/async/executor.h"

namespace cairn::test {

using namespace std::chrono_literals;

Task<Result<void>> Device::travel() {
  const DriveId addressee = id;
  const Duration longest = random.chance(0.02) ? 3ms : 100us;
  co_await sleep_for(random.up_to(longest + faults.extra_latency));
  if (!power.take_step()) co_return fail(Errc::io, "{} has no power", name);
  if (id != addressee) co_return fail(Errc::io, "{} has been replaced", name);
  if (faults.offline) co_return fail(Errc::io, "{} is offline", name);
  co_return {};
}

Result<void> Device::fail_by_chance(double probability) {
  if (random.chance(probability)) return fail(Errc::io, "{} reports an error", name);
  return {};
}

}  // namespace cairn::test
