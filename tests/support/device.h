// What the shards and the metadata of one simulated disk have in common: its identity, its latency and its faults.
#pragma once

#include "base/async/task.h"
#include "base/ids.h"
#include "base/result.h"
#include "tests/support/power.h"
#include "tests/support/random.h"

namespace cairn::test {

// Each number is the chance that a call is hit. A write that fails may take effect all the same.
struct Faults {
  enum class Space { plenty, only_reserve, none };

  bool offline = false;  // every call fails, and a server that starts does not find the disk
  bool draining = false;
  Duration extra_latency = {};
  Space space = Space::plenty;
  double read_errors = 0;
  double write_errors = 0;
  double misdirected_writes = 0;
  double metadata_read_errors = 0;
  double metadata_write_errors = 0;
  double label_write_errors = 0;
};

struct Device {
  // A call's way to the medium, or its way back. Fails if by its end the power is cut, or the disk is offline or
  // replaced.
  Task<Result<void>> travel();

  Result<void> fail_by_chance(double probability);

  std::string name;
  DriveId id;
  Power& power;
  Random& random;
  Faults faults = {};
  uint32_t queue_depth = 0;  // as the drive reports it
};

}  // namespace cairn::test
