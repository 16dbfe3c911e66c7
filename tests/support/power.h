// A simulated machine's power supply.
#pragma once

#include <cstdint>

namespace cairn::test {

// Tasks cannot be cancelled, so a cut only parts the server from its devices: every call fails from then on, and the
// server drains. Whatever it answers after the cut counts as never delivered.
class Power {
 public:
  bool is_on() const { return steps_left_ > 0; }

  void cut() { steps_left_ = 0; }
  void restore() { steps_left_ = UINT64_MAX; }

  // A step is a call's way to a device, or its way back. Trying each count tries each moment.
  void cut_after(uint64_t steps) { steps_left_ = steps; }

  // Whether the power lasted for one more step.
  bool take_step() {
    if (!is_on()) return false;
    --steps_left_;
    return true;
  }

 private:
  uint64_t steps_left_ = UINT64_MAX;
};

}  // namespace cairn::test
