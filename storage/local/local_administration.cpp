#include "storage/local/local_administration.h"

#include <algorithm>

#include "storage/local/reserve.h"
#include "storage/upkeep/restore_hold.h"

namespace cairn::storage {
namespace {

// Writes are refused before they would cut into the reserve, so a full drive has a little more than that.
constexpr uint64_t kLeastUsefulBytes = 8_MiB;

std::string_view state_of(const Tier::Member& member, const Tier& tier) {
  if (member.drive == nullptr) return "missing";
  if (!member.is_up()) return "failing";
  if (member.draining) return "draining";
  return tier.is_slow(member.info.id) || member.drive->timing.lags() ? "slow" : "ok";
}

void explain_drive(Status& status, const Status::Drive& drive, const std::optional<std::string>& folder_problem) {
  const auto add = [&](std::string_view cause, std::string remedy) {
    status.problems.push_back({fmt::format("the drive {} {}", drive.name, cause), std::move(remedy)});
  };
  if (drive.state == "missing") {
    add("is missing" + (folder_problem ? ": " + *folder_problem : ""),
        "bring it back, or put an empty folder in its place; to go on without it, drain it");
    return;
  }
  if (drive.state == "failing")
    add("has failed a write", "look at the kernel's log; if it goes on, drain or replace the drive");
  if (drive.state == "slow")
    add("is slower than the others", "reads and writes go around it; if it stays slow, drain it");
  if (drive.free_bytes < reserve_bytes(drive.capacity_bytes) + kLeastUsefulBytes)
    add("is full", "delete objects, or add drives");
}

}  // namespace

Task<Result<void>> LocalAdministration::tend_drives() {
  const auto before = store_.tier().view();
  // A drive that was away may have lost anything meanwhile.
  if (CAIRN_TRY(co_await store_.tend())) CAIRN_TRY(co_await upkeep_.scrubber.request(/*deep=*/false));
  if (store_.tier().view() != before) upkeep_.hurry();
  CAIRN_TRY(co_await clear_returned_drives());
  co_return co_await release_emptied_drives();
}

// Shards were freed and rebuilt while such a drive was no member, with no note that it had them.
Task<Result<void>> LocalAdministration::clear_returned_drives() {
  for (const auto members = store_.roster().label.members(); const auto& member : members) {
    Drive* drive = store_.tier().view()->find(DriveId{member.id()});
    if (!member.has_stale_shards() || drive == nullptr || store_.metadata().read_only_cause()) continue;
    if (CAIRN_TRY(co_await clean_up_is_held(store_.metadata()))) break;
    for (const ShardId shard : CAIRN_TRY(co_await unexplained_shards(store_.metadata(), *drive))) {
      CAIRN_TRY(co_await drive->remove(shard));
    }
    CAIRN_TRY(co_await store_.note_cleared(drive->id()));
  }
  co_return {};
}

Task<Result<void>> LocalAdministration::release_emptied_drives() {
  const auto view = store_.tier().view();
  const uint64_t sweeps = upkeep_.repairer.sweeps_ended();
  const bool has_swept = std::exchange(sweeps_seen_, sweeps) != sweeps;
  const auto may_be_empty = [&](const Tier::Member& member) {
    return member.draining || (has_swept && member.drive == nullptr);
  };
  if (upkeep_.repairer.is_moving() && !has_swept) co_return {};
  if (std::ranges::none_of(view->members, may_be_empty)) co_return {};

  const Census census = CAIRN_TRY(co_await Census::take(store_.metadata(), *view, upkeep_.blobs.shared.segments));
  for (const Tier::Member& member : view->members) {
    const DriveId id = member.info.id;
    if (!may_be_empty(member) || census.stored_bytes.contains(id) || store_.metadata().has_copy_on(id)) continue;
    CAIRN_TRY(co_await (member.draining ? store_.finish_draining(id) : store_.write_off(id)));
  }
  co_return {};
}

Task<Result<Status>> LocalAdministration::gather_status() {
  metadata::Mirror& metadata = store_.metadata();
  const auto view = store_.tier().view();
  const Census census = CAIRN_TRY(co_await Census::take(metadata, *view, upkeep_.blobs.shared.segments));
  const placement::Rule& rule = store_.tier().rule();
  Status status{.code = {rule.data_shards, rule.parity_shards},
                .metadata_copies = metadata.sound_copies(),
                .metadata_copies_wanted = store_.roster().label.losses() + 1,
                .read_only = metadata.read_only_cause().has_value(),
                .bytes_waiting = census.unsound_bytes,
                .rebuilt_bytes = upkeep_.healer.mender().repaired_bytes(),
                .mended_blocks = upkeep_.healer.mender().mended_blocks(),
                .moving = upkeep_.repairer.is_moving()};
  status.clean_up_held = CAIRN_TRY(co_await clean_up_is_held(metadata));
  status.scrub = CAIRN_TRY(co_await upkeep_.scrubber.state());
  status.lost_blobs = CAIRN_TRY(co_await upkeep_.healer.losses().blobs());
  for (const auto [margin, count] : census.unsound_segments_by_margin) status.segments_waiting += count;
  describe_drives(status, *view, census);

  // With more drives missing than it survives, the store would not start again.
  const auto missing = static_cast<int>(counted_drives(store_.roster().label) - store_.roster().present.size());
  status.losses_survivable =
      std::min({census.least_margin.value_or(rule.parity_shards), static_cast<int>(status.metadata_copies) - 1,
                static_cast<int>(store_.roster().label.losses()) - missing});
  if (!status.lost_blobs.empty()) status.losses_survivable = std::min(status.losses_survivable, -1);
  explain_data(status, census);
  co_return status;
}

void LocalAdministration::describe_drives(Status& status, const Tier::View& view, const Census& census) const {
  std::set<uint64_t> devices;
  for (const Tier::Member& member : view.members) {
    const auto& members = store_.roster().label.members();
    const auto labelled = std::ranges::find(members, std::to_underlying(member.info.id), &record::Label::Member::id);
    if (labelled == members.end()) continue;  // it is leaving at this moment
    Status::Drive& drive =
        status.drives.emplace_back(member.info.id, labelled->last_path(), state_of(member, store_.tier()));
    if (census.stored_bytes.contains(drive.id)) drive.stored_bytes = census.stored_bytes.at(drive.id);
    const Folder* folder = store_.folder_at(drive.name);
    if (member.drive != nullptr) {
      drive.capacity_bytes = member.info.capacity_bytes;
      drive.free_bytes = member.drive->load().free_bytes;
    }
    if (member.drive != nullptr && folder != nullptr && devices.insert(folder->device).second) {
      status.capacity_bytes += drive.capacity_bytes;
      status.free_bytes += drive.free_bytes;
    }
    std::optional<std::string> problem;
    if (folder != nullptr && folder->state != Folder::State::labelled) {
      drive.state = "missing";
      problem = folder->state == Folder::State::empty ? "it is not mounted" : folder->problem;
    }
    explain_drive(status, drive, problem);
  }
}

void LocalAdministration::explain_data(Status& status, const Census& census) const {
  const auto add = [&](std::string cause, std::string_view remedy) {
    status.problems.push_back({std::move(cause), std::string(remedy)});
  };
  if (const auto cause = store_.metadata().read_only_cause()) {
    add(cause->message, store_.metadata().is_stuck() ? "mend the cause, then restart the server"
                                                     : "bring drives back, or add empty ones");
  }
  if (!status.lost_blobs.empty()) {
    add("some objects cannot be read: more of their shards are missing or damaged than parity makes up for",
        "bring back any missing drive; failing that, write the objects again or delete them");
  }
  if (status.segments_waiting > 0) {
    add(fmt::format("{} segment(s) lack some of their parity; {} have damage that could not be mended",
                    status.segments_waiting, census.damaged_segments),
        "none while repair moves on; it needs a drive with room for each missing shard");
  }
  if (const auto& failure = upkeep_.repairer.last_failure()) {
    add("repair is held up by " + failure->message, "mend that cause; repair tries again by itself");
  }
  if (status.metadata_copies < status.metadata_copies_wanted) {
    add(fmt::format("the metadata has {} of its {} copies", status.metadata_copies, status.metadata_copies_wanted),
        "none while a drive is free to take a copy; otherwise add one");
  }
  if (status.clean_up_held) {
    add("the metadata was restored from a backup and may be behind the drives, so no space is being freed",
        "run `cairn scrub --wait` to learn what is lost, then `cairn metadata accept`");
  }
  for (const std::string& finding : status.scrub.findings()) {
    add(finding, "nothing was changed; look into it, and run `cairn scrub --deep` again once it is dealt with");
  }
}

}  // namespace cairn::storage
