#include "storage/local/local_store.h"

#include <algorithm>
#include <set>

#include "base/async/future.h"
#include "base/log.h"
#include "base/random.h"
#include "metadata/mirror/restore.h"
#include "storage/local/reserve.h"

namespace cairn::storage {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes kRecordingInterval{1};

}  // namespace

LocalStore::LocalStore(Options options, Opening opening, Metrics& metrics)
    : options_(std::move(options)),
      metrics_(metrics),
      folders_(std::move(opening.folders)),
      roster_(std::move(opening.roster)),
      engines_(options_.metadata_cache_bytes / 2),
      next_recording_(now() + kRecordingInterval) {}

Task<Result<std::unique_ptr<LocalStore>>> LocalStore::open(Options options, Metrics& metrics) {
  Opening opening = CAIRN_TRY(Opening::of(options.folders, options.purpose));
  const auto memberships = std::move(opening.memberships);
  const erasure::Code code = options.code.value_or(erasure::default_code(opening.roster.label.members_size()));
  opening.roster.label.set_losses(std::max<uint32_t>(opening.roster.label.losses(), code.parity_shards));
  std::unique_ptr<LocalStore> store(new LocalStore(options, std::move(opening), metrics));
  store->attach_present();
  const placement::Rule rule{code.data_shards, code.parity_shards, options.survive};
  store->tier_ = CAIRN_TRY(Tier::make(store->tier_members(), rule, secure_random_number()));

  const bool salvage = options.purpose == Purpose::salvage;
  const metadata::MirrorLayout layout = store->mirror_layout();
  // Generation 0 marks formatting as under way: if it is cut short, the next start begins again.
  for (metadata::Site* site : layout.sites) {
    if (memberships.empty()) CAIRN_TRY(co_await site->write_label({}));
  }
  for (const fs::path& folder : store->folders()) {
    if (!salvage) tend_ballast(folder);
  }
  store->mirror_ = CAIRN_TRY(co_await metadata::Mirror::open(
      layout.sites, memberships, {layout.shape, salvage, options.metadata_cache_bytes / 2}));
  store->is_applied_ = layout.draining.empty();
  co_await store->refresh_drives();
  co_return store;
}

Task<Result<void>> LocalStore::restore(Options options, fs::path backup) {
  const metadata::BackupSummary summary = CAIRN_TRY(metadata::verify_backup(backup));
  Opening opening = CAIRN_TRY(Opening::of(options.folders, Purpose::restore));
  const auto memberships = std::move(opening.memberships);
  Metrics metrics;
  LocalStore store(std::move(options), std::move(opening), metrics);
  if (summary.store != store.id())
    co_return fail(Errc::invalid_argument, "{} is a backup of another store", backup.string());
  store.attach_present();
  for (const auto& [key, attachment] : store.attachments_) attachment.site->keep_old_copies();
  metadata::BackupReader reader = CAIRN_TRY(metadata::BackupReader::open(backup));
  co_return co_await metadata::restore(store.mirror_layout(), memberships, reader);
}

std::vector<fs::path> LocalStore::folders() const {
  std::vector<fs::path> paths;
  paths.reserve(roster_.present.size());
  for (const Roster::Present& drive : roster_.present) paths.push_back(folders_[drive.folder].path);
  return paths;
}

const Folder* LocalStore::folder_at(const fs::path& path) const {
  const auto folder = std::ranges::find(folders_, path, &Folder::path);
  return folder == folders_.end() ? nullptr : &*folder;
}

Task<Result<bool>> LocalStore::tend() {
  const Turn turn = co_await take_turn();
  const std::vector<Roster::Present> before = roster_.present;
  bool came_back = false;
  // A mirror that is read-only for good could label no new drive.
  if (!mirror_->is_stuck()) {
    came_back = co_await look_at_folders();
    co_await revise();
  }
  is_applied_ &= roster_.present == before;
  const bool is_due = now() >= next_recording_ && mirror_->ahead_of_labels();
  Result<void> applied;
  if (!mirror_->is_stuck() && (!is_applied_ || is_due)) applied = co_await apply_roster();
  mirror_->start_mending();
  co_await refresh_drives();
  tier_->sample_queues();
  CAIRN_TRY(applied);
  co_return came_back;
}

Task<Result<void>> LocalStore::add_drive(fs::path path) {
  const Turn turn = co_await take_turn();
  if (const auto cause = mirror_->read_only_cause(); mirror_->is_stuck()) co_return std::unexpected(*cause);
  if (!path.is_absolute()) co_return fail(Errc::invalid_argument, "give the folder's whole path on the server");
  path = normal_path(path);
  const auto listed = std::ranges::find(folders_, path, &Folder::path);
  if (listed != folders_.end() && listed->state == Folder::State::labelled) {
    co_return fail(Errc::invalid_argument, "{} is one of the drives already", path.string());
  }
  if (listed != folders_.end()) listed->lock.reset();
  Folder found = co_await thread_.run([&] { return examine_again(path); });
  if (found.state != Folder::State::empty) {
    co_return fail(Errc::invalid_argument, "{} is not an empty folder{}{}", path.string(),
                   found.problem.empty() ? "" : ": ", found.problem);
  }
  const bool is_new = listed == folders_.end();
  Folder& folder = is_new ? folders_.emplace_back() : *listed;
  folder = std::move(found);
  folder.added_while_serving = true;
  co_await revise();
  if (std::ranges::count(folders(), path) > 0) co_return co_await apply_roster();

  const auto refusal =
      folder.state == Folder::State::empty
          ? fail(Errc::invalid_argument, "{} is not mounted, and the drive that was there was", path.string())
          : fail(Errc::invalid_argument, "{}", folder.problem);
  folder.added_while_serving = false;
  if (is_new) folders_.pop_back();
  co_return refusal;
}

Task<Result<DriveId>> LocalStore::begin_draining(std::string name) {
  const Turn turn = co_await take_turn();
  if (const auto cause = mirror_->read_only_cause()) co_return std::unexpected(*cause);
  auto& members = *roster_.label.mutable_members();
  const auto named = std::ranges::find_if(members, [&](const auto& member) {
    return name_of(DriveId{member.id()}) == name || normal_path(name) == member.last_path();
  });
  if (named == members.end())
    co_return fail(Errc::invalid_argument, "there is no drive {}; `cairn status` lists them", name);
  const auto stays = [&](const Tier::Member& member) {
    return member.drive != nullptr && !member.draining && member.info.id != DriveId{named->id()};
  };
  const size_t needed = std::max<size_t>(tier_->rule().shards(), roster_.label.losses() + 1);
  if (const auto view = tier_->view(); std::cmp_less(std::ranges::count_if(view->members, stays), needed)) {
    co_return fail(Errc::invalid_request, "the code needs {} drives, and fewer would remain; add a drive first",
                   needed);
  }
  const DriveId id{named->id()};
  named->set_draining(true);
  CAIRN_TRY(co_await apply_roster());
  co_return id;
}

// The other labels let go of the drive before its own says so: a crash in between only brings it back as a new one.
Task<Result<void>> LocalStore::finish_draining(DriveId drive) {
  const Turn turn = co_await take_turn();
  auto& members = *roster_.label.mutable_members();
  const auto member = std::ranges::find(members, std::to_underlying(drive), &record::Label::Member::id);
  if (member == members.end() || !member->draining()) co_return {};
  log::info("a drive is drained, and leaves the store", {{"drive", member->last_path()}});
  members.erase(member);
  const auto present = std::ranges::find(roster_.present, drive, &Roster::Present::id);
  Folder* folder = present == roster_.present.end() ? nullptr : &folders_[present->folder];
  if (folder != nullptr) {
    folder->state = Folder::State::retired;
    folder->label.set_retired(true);
  }
  co_await revise();
  CAIRN_TRY(co_await apply_roster());
  if (folder == nullptr) co_return {};
  co_return co_await thread_.run([folder] { return write_label(folder->path, folder->label); });
}

Task<Result<void>> LocalStore::write_off(DriveId drive) {
  const Turn turn = co_await take_turn();
  record::Label::Member* member = find_member(roster_.label, drive);
  if (member == nullptr || member->written_off() || mirror_->read_only_cause() ||
      std::ranges::count(roster_.present, drive, &Roster::Present::id) > 0 ||
      roster_.present.size() < tier_->rule().shards()) {
    co_return {};
  }
  member->set_written_off(true);
  co_return co_await apply_roster();
}

Task<Result<void>> LocalStore::note_cleared(DriveId drive) {
  const Turn turn = co_await take_turn();
  if (record::Label::Member* member = find_member(roster_.label, drive)) member->clear_has_stale_shards();
  co_return co_await apply_roster();
}

Task<Result<void>> LocalStore::record_position() {
  const Turn turn = co_await take_turn();
  if (mirror_->read_only_cause() || !mirror_->ahead_of_labels()) co_return {};
  co_return co_await mirror_->rearrange(mirror_layout());
}

// Changes to the roster are rare and wait on drives, so they simply take turns.
Task<LocalStore::Turn> LocalStore::take_turn() {
  while (std::exchange(turn_is_taken_, true)) co_await sleep_for(std::chrono::milliseconds(10));
  co_return Turn(this, [this](const void*) { turn_is_taken_ = false; });
}

// A drive is given up in one call, and whatever is then in its folder is looked at in the next. A drained drive's
// folder is left alone for good. Returns whether a drive has come back.
Task<bool> LocalStore::look_at_folders() {
  bool came_back = false;
  for (Folder& folder : folders_) {
    if (folder.state == Folder::State::retired) {
      folder.lock.reset();
    } else if (folder.state == Folder::State::labelled) {
      if (co_await thread_.run([&] { return still_holds(folder, folder.label.drive()); })) continue;
      folder = {.path = folder.path,
                .problem = fmt::format("{} no longer holds its drive", folder.path.string()),
                .added_while_serving = folder.added_while_serving};
    } else {
      folder.lock.reset();
      Folder found = co_await thread_.run([&] { return examine_again(folder.path); });
      if (const auto belongs = check_belongs(found, roster_.label, folders_); !belongs) {
        found = {.path = folder.path, .problem = belongs.error().message};
      }
      found.added_while_serving = folder.added_while_serving;
      came_back |= found.state == Folder::State::labelled;
      folder = std::move(found);
    }
  }
  co_return came_back;
}

Task<> LocalStore::revise() {
  for (const Roster trial = revise_roster(roster_.label, folders_, /*take_in_empty=*/true);
       const auto& drive : trial.present) {
    Folder& folder = folders_[drive.folder];
    if (folder.state != Folder::State::empty) continue;
    if (const auto probed = co_await thread_.run([&] { return probe_writing(folder.path); }); !probed) {
      folder.state = Folder::State::unusable;
      folder.problem = probed.error().message;
    }
  }
  Roster revised = revise_roster(roster_.label, folders_, /*take_in_empty=*/true);
  for (const std::string& note : revised.notes) {
    if (std::ranges::count(roster_.notes, note) == 0) log::warning("the drives have changed", {{"note", note}});
  }
  roster_ = std::move(revised);
}

// A new drive gets its label before any segment can be placed on it.
Task<Result<void>> LocalStore::apply_roster() {
  attach_present();
  const Result<void> labelled = co_await mirror_->rearrange(mirror_layout());
  co_await refresh_drives();
  CAIRN_TRY(tier_->set_members(tier_members()));
  is_applied_ = labelled.has_value();
  next_recording_ = now() + kRecordingInterval;
  co_return labelled;
}

void LocalStore::attach_present() {
  const LocalDrive::Options drive_options{.io_method = options_.io_method,
                                          .max_open_files = divide_up(options_.max_open_shards, folders_.size()),
                                          .read_only = options_.purpose == Purpose::salvage};
  std::set<const LocalDrive*> present;
  for (const Roster::Present& drive : roster_.present) {
    Folder& folder = folders_[drive.folder];
    folder.state = Folder::State::labelled;
    folder.label = roster_.label;
    folder.label.set_drive(std::to_underlying(drive.id));
    Attachment& attachment = attachment_of(drive);
    if (!attachment.drive) {
      attachment = {std::make_unique<LocalDrive>(drive.id, folder.path, drive_options, metrics_),
                    std::make_unique<LocalSite>(folder.path, folder.label, engines_)};
    }
    attachment.site->set_label(folder.label);
    present.insert(attachment.drive.get());
  }
  for (const auto& [key, attachment] : attachments_)
    attachment.drive->set_attached(present.contains(attachment.drive.get()));
}

LocalStore::Attachment& LocalStore::attachment_of(const Roster::Present& drive) {
  return attachments_[{drive.id, folders_[drive.folder].path}];
}

metadata::MirrorLayout LocalStore::mirror_layout() {
  metadata::MirrorLayout layout{{}, {counted_drives(roster_.label), roster_.label.losses()}};
  for (const Roster::Present& drive : roster_.present) {
    layout.sites.push_back(attachment_of(drive).site.get());
    if (find_member(roster_.label, drive.id)->draining()) layout.draining.push_back(layout.sites.back());
  }
  return layout;
}

std::vector<Tier::Member> LocalStore::tier_members() {
  uint64_t largest_bytes = 1;
  for (const Folder& folder : folders_) largest_bytes = std::max(largest_bytes, folder.capacity_bytes);
  std::vector<Tier::Member> members;
  for (const auto& member : roster_.label.members()) {
    const DriveId id{member.id()};
    members.push_back({{id, options_.location, largest_bytes}, nullptr, member.draining()});
    const auto present = std::ranges::find(roster_.present, id, &Roster::Present::id);
    if (present == roster_.present.end()) continue;
    members.back().info.capacity_bytes = folders_[present->folder].capacity_bytes;
    members.back().drive = attachment_of(*present).drive.get();
  }
  return members;
}

Task<> LocalStore::refresh_drives() {
  std::vector<Task<Result<void>>> refreshes;
  refreshes.reserve(roster_.present.size());
  for (const Roster::Present& drive : roster_.present) refreshes.push_back(attachment_of(drive).drive->refresh());
  co_await when_all(std::move(refreshes));  // each drive reports its own failure
}

}  // namespace cairn::storage
