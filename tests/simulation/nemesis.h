// Chooses the faults of one run, and keeps them within what the store must survive.
#pragma once

#include "tests/simulation/history.h"
#include "tests/support/server.h"

namespace cairn::simulation {

// Stored bytes are harmed only on a few disks, the victims. Others take their place once the store has healed.
// Each run draws on a different part of the repertoire: a fault that is always there can hide what another would show.
class Nemesis {
 public:
  struct Fault;

  Nemesis(test::Machine& machine, History& history, size_t victims);

  void strike_while_running(test::Server& server);
  void strike_while_stopped();

  // Whether a server that has power may fail to start.
  bool may_prevent_start() const;

  void end_faults();
  void choose_victims();

  // Ends every fault, and does its worst to what the victims hold. For while no server runs.
  void finish();

 private:
  void strike(const std::vector<const Fault*>& faults, test::Server* server);

  test::Machine& machine_;
  History& history_;
  std::vector<test::Disk*> disks_;  // the victims first
  size_t victims_;
  bool metadata_fails_anywhere_;
  std::vector<const Fault*> while_running_;
  std::vector<const Fault*> while_stopped_;
};

}  // namespace cairn::simulation
