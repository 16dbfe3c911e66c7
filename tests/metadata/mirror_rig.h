// A mirror that must survive the loss of two of its six simulated disks. Its copies begin on disks 0, 1 and 2.
#pragma once

#include <gtest/gtest.h>

#include "tests/metadata/batches.h"
#include "tests/support/machine.h"
#include "tests/support/must.h"

namespace cairn::metadata {

using test::must;

struct MirrorRig {
  MirrorRig() { must(restart()); }

  template <class T>
  T run(Task<T> task) {
    return machine.executor.run(std::move(task));
  }

  // The power fails again after `steps`, if the start takes that many.
  Result<void> restart(uint64_t steps = UINT64_MAX) {
    mirror.reset();
    machine.power.cut_after(steps);
    mirror = CAIRN_TRY_SYNC(run(machine.open_mirror({.shape = {.drives = 6, .losses = 2}, .row_cache_bytes = 0})));
    return {};
  }

  // Notes what is acknowledged.
  Task<Result<Revision>> put(Values values) {
    const Revision revision = CAIRN_TRY(co_await mirror->commit(putting(values)));
    for (const auto& [key, value] : values) acknowledged[key] = value;
    co_return revision;
  }

  void put_batches(int count) {
    for (int i = 0; i < count; ++i) must(run(put({{fmt::format("key{}", acknowledged.size()), "value"}})));
  }

  // More than a refill copies in one step.
  void put_many_rows() {
    Values values;
    for (int i = 0; i < 10'000; ++i) values[fmt::format("row{:05}", i)] = "old";
    must(run(put(std::move(values))));
  }

  void mend() { run(start_mending(*mirror)); }
  static Task<> start_mending(Mirror& mirror) { co_return mirror.start_mending(); }

  void take_offline(std::initializer_list<size_t> indexes) {
    for (const size_t index : indexes) disks[index].faults.offline = true;
  }

  bool holds_what_was_acknowledged() { return must(run(all_values(*mirror))) == acknowledged; }

  test::Machine machine{6, /*seed=*/1};
  std::deque<test::Disk>& disks = machine.disks;
  std::unique_ptr<Mirror> mirror;
  Values acknowledged;
};

}  // namespace cairn::metadata
