#include "tests/support/server.h"

#include "metadata/schema.h"

namespace cairn::test {
namespace {

constexpr StoreId kStoreId{1};

// More than the reclaimer waits after a failure, and then needs to compact a segment and free it.
constexpr int kRoundsToSettle = 50;

storage::ReadCache& cache_without_room() {
  static storage::ReadCache cache(0);
  return cache;
}

Result<std::unique_ptr<storage::Tier>> make_tier(Machine& machine, erasure::Code code) {
  std::vector<storage::Tier::Member> members;
  for (Disk& disk : machine.disks) {
    disk.drive.forget_doubt();
    members.push_back({{.id = disk.device.id, .capacity_bytes = 64_GiB}, disk.faults.offline ? nullptr : &disk.drive});
  }
  const placement::Rule rule{code.data_shards, code.parity_shards, placement::Domain::drive};
  return storage::Tier::make(std::move(members), rule, machine.random.next());
}

}  // namespace

Task<Result<void>> Server::start(Options options) {
  const metadata::MirrorShape shape{machine_.disks.size(), static_cast<size_t>(options.code.parity_shards)};
  mirror_ = CAIRN_TRY(co_await machine_.open_mirror({.shape = shape, .row_cache_bytes = options.row_cache_bytes}));
  metadata::Store& store = store_.emplace(*mirror_, machine_.random);
  CAIRN_TRY(co_await metadata::check_schema(store));
  metadata::IdSource& ids = ids_.emplace(store);
  storage::WriterId writer{};
  if (!mirror_->read_only_cause()) writer = storage::WriterId{CAIRN_TRY(co_await ids.next())};
  tier_ = CAIRN_TRY(make_tier(machine_, options.code));
  segments_.emplace(kStoreId, writer, store, ids, *tier_);

  storage::ReadCache& cache = options.cache != nullptr ? *options.cache : cache_without_room();
  const storage::Blobs::Shared shared{store, ids, *segments_, cache, metrics_};
  for (size_t i = 0; i < options.gateways; ++i) gateways_.emplace_back(shared, options.buffer_bytes, hashes_);
  reclaimer_.emplace(background_blobs_.emplace(shared, options.buffer_bytes));
  co_return {};
}

Task<> Server::run_jobs() {
  mirror_->start_mending();
  for (Disk& disk : machine_.disks) disk.drive.refresh();
  if (!mirror_->read_only_cause()) co_await reclaimer_->run_pass();
}

Task<> Server::settle() {
  for (int round = 0; round < kRoundsToSettle; ++round) co_await run_jobs();
}

uint64_t Server::counter(const std::string& name) { return static_cast<uint64_t>(metrics_.counter(name, "").Value()); }

}  // namespace cairn::test
