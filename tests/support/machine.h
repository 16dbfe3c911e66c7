// Simulated hardware: a clock, a power supply and disks, which outlast the servers that run on them.
#pragma once

#include <deque>

#include "metadata/mirror/mirror.h"
#include "tests/support/seeded_executor.h"
#include "tests/support/simulated_drive.h"
#include "tests/support/simulated_site.h"

namespace cairn::test {

struct Disk {
  explicit Disk(Device its_device) : device(std::move(its_device)) {}
  Disk(const Disk&) = delete;

  // Puts an empty, sound disk in its place.
  void replace();

  Device device;
  Faults& faults = device.faults;
  SimulatedDrive drive{device};
  SimulatedSite site{device};
};

struct Machine {
  Machine(size_t disk_count, uint64_t seed);
  Machine(const Machine&) = delete;

  // Takes what a power cut may take, and turns the power on again. For while no server runs.
  void cycle_power();

  // On the disks that are online. The first copies go to the first of them.
  Task<Result<std::unique_ptr<metadata::Mirror>>> open_mirror(metadata::Mirror::Options options);

  Random random;
  SeededExecutor executor{random.next()};
  Power power;
  std::deque<Disk> disks;
};

}  // namespace cairn::test
