// The fixture for tests that need a running server: six simulated disks, and a 4+2 code.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/audit.h"
#include "tests/support/must.h"
#include "tests/support/server.h"

namespace cairn::test {

class ServerFixture : public testing::Test {
 protected:
  ServerFixture() { restart(); }

  template <class T>
  T run(Task<T> task) {
    return machine.executor.run(std::move(task));
  }

  // By way of a power cut.
  void restart(Server::Options options = {}) {
    server.reset();
    machine.cycle_power();
    must(run(server.emplace(machine).start(options)));
  }

  Problems leaks_after_settling() {
    run(server->settle());
    return must(run(audit_space(server->store(), machine)));
  }

  // A restart closes the segments that are still open for small blobs.
  Problems remains_after_restart() {
    restart();
    run(server->settle());
    return must(run(audit_emptiness(server->store(), machine)));
  }

  Machine machine{6, /*seed=*/1};
  Random& random = machine.random;
  std::optional<Server> server;
};

}  // namespace cairn::test
