// The background jobs of one server, on one event loop.
#pragma once

#include <list>

#include "base/async/future.h"
#include "storage/upkeep/reclaimer.h"
#include "storage/upkeep/repairer.h"
#include "storage/upkeep/scrubber.h"

namespace cairn::storage {

class Upkeep {
 public:
  struct Options {
    Duration repair_after;
    Duration scrub_every;
    Pacer::ClientsActive clients_active;
    Scrubber::VerifyMetadata verify_metadata;
  };

  Upkeep(const Blobs::Shared& shared, Options options);

  // Runs `job` about once a second until `stop`. Its failures are logged under `name`.
  void start_job(std::string name, std::function<Task<Result<void>>()> job);

  // Starts reclaiming, repair and scrubs.
  void start();

  // Ends the pause of each job that is between passes.
  void hurry();

  // Returns once every job has come to a halt.
  Task<> stop();

  Blobs blobs;
  Pacer pacer;
  Healer healer;
  Reclaimer reclaimer;
  Repairer repairer;
  Scrubber scrubber;

 private:
  struct Job {
    std::string name;
    std::function<Task<Result<void>>()> run_pass;
    Signal pause = {};
    std::optional<Future<void>> finished = {};
  };

  Task<> repeat(Job& job) const;

  std::list<Job> jobs_;
};

}  // namespace cairn::storage
