#include "storage/upkeep/upkeep.h"

#include "base/log.h"
#include "storage/upkeep/restore_hold.h"

namespace cairn::storage {
namespace {

constexpr uint64_t kBufferBytes = 64_MiB;
constexpr std::chrono::seconds kJobInterval{1};

}  // namespace

Upkeep::Upkeep(const Blobs::Shared& shared, Options options)
    : blobs(shared, kBufferBytes),
      pacer(std::move(options.clients_active)),
      healer(blobs, pacer),
      reclaimer(blobs, pacer),
      repairer(blobs, healer, pacer, options.repair_after),
      scrubber(blobs, healer, pacer, options.scrub_every, std::move(options.verify_metadata)) {}

void Upkeep::start_job(std::string name, std::function<Task<Result<void>>()> job) {
  Job& added = jobs_.emplace_back(std::move(name), std::move(job));
  added.finished.emplace(repeat(added));
}

void Upkeep::start() {
  start_job("reclaim", [this] { return reclaimer.run_pass(); });
  start_job("repair", [this] { return repairer.run_pass(); });
  start_job("scrub", [this] { return scrubber.run_pass(); });
  start_job("restore", [this] { return finish_restore(blobs.shared.store, blobs.shared.segments.tier()); });
}

void Upkeep::hurry() {
  for (Job& job : jobs_) job.pause.notify();
}

Task<> Upkeep::stop() {
  pacer.stop();
  hurry();
  for (Job& job : jobs_) co_await *job.finished;
}

Task<> Upkeep::repeat(Job& job) const {
  for (std::string last_cause; !pacer.stopping();) {
    const Result<void> passed = co_await job.run_pass();
    if (pacer.stopping()) break;
    const std::string cause = passed || passed.error().code == Errc::conflict ? "" : passed.error().message;
    if (std::exchange(last_cause, cause) != cause && !cause.empty()) {
      log::warning("a background job cannot go on", {{"job", job.name}, {"cause", cause}});
    }
    co_await job.pause.wait(now() + kJobInterval);
  }
}

}  // namespace cairn::storage
