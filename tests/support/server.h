// One run of the real server, from the mirror up to objects, on a simulated machine. It is assembled here alone.
#pragma once

#include "erasure/code.h"
#include "objects/context.h"
#include "storage/upkeep/upkeep.h"
#include "tests/support/attachment.h"
#include "tests/support/doubtful_store.h"
#include "tests/support/machine.h"

namespace cairn::test {

// Destroy it only between two calls of SeededExecutor::run, when none of its tasks is left.
class Server {
 public:
  struct Options {
    erasure::Code code = {4, 2};
    size_t gateways = 1;
    uint64_t buffer_bytes = 64_MiB;  // of each gateway
    uint64_t row_cache_bytes = 1_MiB;
    storage::ReadCache* cache = nullptr;  // a real thread fills it, so a run with one cannot be replayed
    bool repairs = false;                 // otherwise damage stays, and the drives are those found at the start
    bool clients_seem_active = false;
    Duration repair_after = {};
    Duration scrub_every = std::chrono::days(14);
  };

  explicit Server(Machine& machine) : machine_(machine) {}

  // Must succeed before any other call.
  Task<Result<void>> start(Options options);

  // What the server's background jobs do once a second.
  Task<> run_jobs();

  // The same, for as long as they could find work.
  Task<> settle();

  objects::Context& gateway(size_t index = 0) { return gateways_[index].context; }
  DoubtfulStore& store() { return *store_; }
  storage::Segments& segments() { return *segments_; }
  storage::Upkeep& upkeep() { return *upkeep_; }
  size_t metadata_copies() const { return mirror_->sound_copies(); }
  uint64_t counter(const std::string& name);

 private:
  struct Gateway {
    Gateway(const storage::Blobs::Shared& shared, uint64_t buffer_bytes, HashPools& hashes)
        : blobs(shared, buffer_bytes), context{shared.store, shared.ids, blobs, hashes} {}

    storage::Blobs blobs;
    objects::Context context;
  };

  Task<Result<void>> notice_drives();
  Attachment& attachment_of(Disk& disk);
  metadata::MirrorLayout mirror_layout();
  std::vector<storage::Tier::Member> members();

  Machine& machine_;
  Options options_;
  std::map<DriveId, Attachment> attachments_;
  metadata::MirrorLayout arranged_ = {};
  std::unique_ptr<metadata::Mirror> mirror_;
  std::optional<DoubtfulStore> store_;
  std::optional<metadata::IdSource> ids_;
  Metrics metrics_;
  HashPools hashes_{0};
  std::unique_ptr<storage::Tier> tier_;
  std::optional<storage::Segments> segments_;
  std::deque<Gateway> gateways_;
  std::optional<storage::Upkeep> upkeep_;
};

}  // namespace cairn::test
