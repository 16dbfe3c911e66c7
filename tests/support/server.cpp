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

}  // namespace

Task<Result<void>> Server::start(Options options) {
  options_ = options;
  std::vector<metadata::record::Membership> labels;
  for (Disk& disk : machine_.disks) {
    disk.drive.forget_doubt();
    if (!disk.faults.offline && disk.site.label()) labels.push_back(*disk.site.label());
  }
  const metadata::MirrorLayout layout = mirror_layout();
  mirror_ =
      CAIRN_TRY(co_await metadata::Mirror::open(layout.sites, labels, {layout.shape, false, options.row_cache_bytes}));
  metadata::Store& store = store_.emplace(*mirror_, machine_.random);
  CAIRN_TRY(co_await metadata::check_schema(store));
  metadata::IdSource& ids = ids_.emplace(store);
  storage::WriterId writer{};
  if (!mirror_->read_only_cause()) writer = storage::WriterId{CAIRN_TRY(co_await ids.next())};
  const placement::Rule rule{options.code.data_shards, options.code.parity_shards, placement::Domain::drive};
  tier_ = CAIRN_TRY(storage::Tier::make(members(), rule, machine_.random.next()));
  segments_.emplace(kStoreId, writer, store, ids, *tier_);

  storage::ReadCache& cache = options.cache != nullptr ? *options.cache : cache_without_room();
  const storage::Blobs::Shared shared{store, ids, *segments_, cache, metrics_};
  for (size_t i = 0; i < options.gateways; ++i) gateways_.emplace_back(shared, options.buffer_bytes, hashes_);
  upkeep_.emplace(shared, storage::Upkeep::Options{
                              .repair_after = options.repair_after,
                              .scrub_every = options.scrub_every,
                              .clients_active = [this](Instant) { return options_.clients_seem_active; },
                              .verify_metadata = std::bind_front(&metadata::Mirror::verify_copies, mirror_.get())});
  co_return {};
}

Task<> Server::run_jobs() {
  mirror_->start_mending();
  for (Disk& disk : machine_.disks) disk.drive.refresh();
  if (mirror_->is_stuck()) co_return;
  std::vector<Task<Result<void>>> passes;
  passes.push_back(upkeep_->reclaimer.run_pass());
  if (options_.repairs) {
    passes.push_back(notice_drives());
    passes.push_back(upkeep_->repairer.run_pass());
    passes.push_back(upkeep_->scrubber.run_pass());
  }
  co_await when_all(std::move(passes));
}

Task<> Server::settle() {
  for (int round = 0; round < kRoundsToSettle; ++round) {
    co_await run_jobs();
    if (options_.repairs) co_await sleep_for(std::chrono::seconds(1));
  }
}

Task<Result<void>> Server::notice_drives() {
  const metadata::MirrorLayout layout = mirror_layout();
  if (layout.sites == arranged_.sites && layout.draining == arranged_.draining) co_return {};
  std::vector<storage::Tier::Member> found = members();
  const Result<void> labelled = co_await mirror_->rearrange(layout);
  if (labelled) arranged_ = layout;
  co_return tier_->set_members(std::move(found));
}

Attachment& Server::attachment_of(Disk& disk) { return attachments_.try_emplace(disk.device.id, disk).first->second; }

metadata::MirrorLayout Server::mirror_layout() {
  metadata::MirrorLayout layout{{}, {machine_.disks.size(), static_cast<size_t>(options_.code.parity_shards)}};
  for (Disk& disk : machine_.disks) {
    if (disk.faults.offline) continue;
    layout.sites.push_back(&attachment_of(disk));
    if (disk.faults.draining) layout.draining.push_back(layout.sites.back());
  }
  return layout;
}

std::vector<storage::Tier::Member> Server::members() {
  std::vector<storage::Tier::Member> members;
  members.reserve(machine_.disks.size());
  for (Disk& disk : machine_.disks) {
    members.push_back({{.id = disk.device.id, .capacity_bytes = 64_GiB},
                       disk.faults.offline ? nullptr : &attachment_of(disk),
                       disk.faults.draining});
  }
  return members;
}

uint64_t Server::counter(const std::string& name) { return static_cast<uint64_t>(metrics_.counter(name, "").Value()); }

}  // namespace cairn::test
