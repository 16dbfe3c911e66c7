#include "storage/local/local_store.h"

#include <algorithm>
#include <set>

#include "base/async/future.h"
#include "base/random.h"

namespace cairn::storage {
namespace {

namespace fs = std::filesystem;

Result<void> make_absent_folders(std::span<const Folder> folders) {
  for (const Folder& folder : folders) {
    if (folder.state != Folder::State::absent) continue;
    std::error_code error;
    fs::create_directories(folder.path.parent_path(), error);
    if (error) return fail_with_errno(error.value(), "cannot make " + folder.path.string());
    CAIRN_TRY_SYNC(ensure_folder(folder.path));
  }
  return {};
}

// One drive of each device, then a second of each, and so on: the metadata's copies go to the first few.
void spread_over_devices(std::vector<Roster::Present>& drives) {
  std::map<uint64_t, int> count_by_device;
  std::map<DriveId, int> turn;
  for (const Roster::Present& drive : drives) turn[drive.id] = count_by_device[drive.folder->device]++;
  std::ranges::sort(drives, {}, [&](const Roster::Present& drive) { return std::pair(turn[drive.id], drive.folder); });
}

size_t count_devices(std::span<const Roster::Present> drives) {
  std::set<uint64_t> devices;
  for (const Roster::Present& drive : drives) devices.insert(drive.folder->device);
  return devices.size();
}

}  // namespace

Task<Result<std::unique_ptr<LocalStore>>> LocalStore::open(Options options, Metrics& metrics) {
  std::unique_ptr<LocalStore> store(new LocalStore(options));
  CAIRN_TRY(store->take_roll(options));
  const erasure::Code code = options.code.value_or(erasure::default_code(store->drive_count()));
  record::Label& label = store->roster_.label;
  label.set_losses(std::max<uint32_t>(label.losses(), code.parity_shards));
  CAIRN_TRY(store->open_drives(options, code, metrics));
  CAIRN_TRY(co_await store->open_metadata(options));
  co_await store->tend();
  co_return store;
}

std::vector<fs::path> LocalStore::folders() const {
  std::vector<fs::path> paths;
  paths.reserve(roster_.present.size());
  for (const Roster::Present& drive : roster_.present) paths.push_back(drive.folder->path);
  return paths;
}

Task<> LocalStore::tend() {
  mirror_->start_mending();
  std::vector<Task<Result<void>>> refreshes;
  refreshes.reserve(drives_.size());
  for (const auto& drive : drives_) refreshes.push_back(drive->refresh());
  co_await when_all(std::move(refreshes));  // each drive reports its own failure
}

Result<void> LocalStore::take_roll(const Options& options) {
  folders_ = CAIRN_TRY_SYNC(examine(options.folders));
  if (!is_unformatted(folders_)) {
    if (options.formatting == Formatting::always) {
      return fail(Errc::invalid_argument, "these drives already hold a store; start it with `cairn server`");
    }
    roster_ = CAIRN_TRY_SYNC(roster_for_existing_store(folders_, options.salvage));
  } else {
    if (options.formatting == Formatting::never || options.salvage) {
      return fail(Errc::unavailable,
                  "no store was found on the drives. If they are new, format them with `cairn init --config FILE`; if "
                  "not, check that they are mounted");
    }
    CAIRN_TRY_SYNC(make_absent_folders(folders_));
    folders_.clear();
    folders_ = CAIRN_TRY_SYNC(examine(options.folders));
    if (!is_unformatted(folders_)) return fail(Errc::unavailable, "another server has just formatted these drives");
    roster_ = CAIRN_TRY_SYNC(roster_for_new_store(folders_));
  }
  spread_over_devices(roster_.present);
  if (const size_t devices = count_devices(roster_.present); devices < roster_.present.size()) {
    roster_.notes.push_back(fmt::format("{} drives share {} device{}, so one failure can take several of them",
                                        roster_.present.size(), devices, devices == 1 ? "" : "s"));
  }
  return {};
}

Result<void> LocalStore::open_drives(const Options& options, erasure::Code code, Metrics& metrics) {
  const LocalDrive::Options drive_options{.io_method = options.io_method,
                                          .max_open_files = divide_up(options.max_open_shards, drive_count()),
                                          .read_only = options.salvage};
  std::vector<Tier::Member> members;
  uint64_t largest_bytes = 1;
  for (const auto& [folder, id] : roster_.present) {
    drives_.push_back(std::make_unique<LocalDrive>(id, folder->path, drive_options, metrics));
    members.push_back({{id, options.location, folder->capacity_bytes}, drives_.back().get()});
    largest_bytes = std::max(largest_bytes, folder->capacity_bytes);
  }
  for (const auto& member : roster_.label.members()) {
    if (std::ranges::find(roster_.present, DriveId{member.id()}, &Roster::Present::id) != roster_.present.end())
      continue;
    members.push_back({{DriveId{member.id()}, options.location, largest_bytes}, nullptr});
  }
  const placement::Rule rule{code.data_shards, code.parity_shards, options.survive};
  tier_ = CAIRN_TRY_SYNC(Tier::make(std::move(members), rule, secure_random_number()));
  return {};
}

Task<Result<void>> LocalStore::open_metadata(const Options& options) {
  std::vector<metadata::Site*> sites;
  for (const auto& [folder, id] : roster_.present) {
    record::Label label = roster_.label;
    label.set_drive(std::to_underlying(id));
    sites.push_back(sites_.emplace_back(std::make_unique<LocalSite>(folder->path, label, engines_)).get());
  }
  // Generation 0 marks formatting as under way: if it is cut short, the next start begins again.
  if (roster_.memberships.empty()) {
    for (metadata::Site* site : sites) CAIRN_TRY(co_await site->write_label({}));
  }
  const metadata::Mirror::Options mirror_options{.shape = {drive_count(), roster_.label.losses()},
                                                 .read_only = options.salvage,
                                                 .row_cache_bytes = options.metadata_cache_bytes / 2};
  mirror_ = CAIRN_TRY(co_await metadata::Mirror::open(sites, roster_.memberships, mirror_options));
  co_return {};
}

}  // namespace cairn::storage
