#include "storage/local/roster.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/random.h"

namespace cairn::storage {
namespace {

using Member = record::Label::Member;

bool is_labelled(const Folder& folder) { return folder.state == Folder::State::labelled; }

void enrol(Roster& roster, std::span<const Folder> folders, size_t index, Member member) {
  member.set_last_path(folders[index].path);
  member.clear_written_off();
  member.set_had_own_file_system(folders[index].has_own_file_system);
  roster.present.push_back({index, DriveId{member.id()}});
  *roster.label.add_members() = std::move(member);
}

Member member_with(uint64_t id) {
  Member member;
  member.set_id(id);
  return member;
}

std::vector<Member> members_not_found(const record::Label& label, std::span<const Folder> folders) {
  std::vector<Member> lost;
  for (const Member& member : label.members()) {
    const auto is_it = [&](const Folder& folder) { return is_labelled(folder) && folder.label.drive() == member.id(); };
    if (std::ranges::none_of(folders, is_it)) lost.push_back(member);
  }
  return lost;
}

// Folders at the path of a lost drive choose first.
void enrol_empty(Roster& roster, std::span<const Folder> folders, std::vector<Member>& lost) {
  const bool others_are_mounted = std::ranges::any_of(roster.label.members(), &Member::had_own_file_system) ||
                                  std::ranges::any_of(lost, &Member::had_own_file_system);
  std::vector<size_t> empty;
  for (size_t i = 0; i < folders.size(); ++i) {
    if (folders[i].state == Folder::State::empty) empty.push_back(i);
  }
  const auto lost_at = [&](size_t index) {
    return std::ranges::find(lost, folders[index].path.string(), &Member::last_path);
  };
  std::ranges::partition(empty, [&](size_t index) { return lost_at(index) != lost.end(); });

  for (const size_t index : empty) {
    const Folder& folder = folders[index];
    const auto replaced = lost_at(index) != lost.end() ? lost_at(index) : lost.begin();
    // Among drives with file systems of their own, a folder without one is a mount point, unless the operator says not.
    const bool wants_mount = lost_at(index) != lost.end() ? replaced->had_own_file_system()
                                                          : others_are_mounted && !folder.added_while_serving;
    if (wants_mount && !folder.has_own_file_system) {
      roster.notes.push_back(fmt::format("{} is not mounted, and is left alone", folder.path.string()));
      continue;
    }
    Member member = member_with(secure_random_number());
    member.set_added_while_serving(folder.added_while_serving);
    if (replaced == lost.end()) {
      roster.notes.push_back(fmt::format("{} is added as a new drive", folder.path.string()));
    } else {
      roster.notes.push_back(fmt::format("{} is empty, and takes the place of the drive that was at {}",
                                         folder.path.string(), replaced->last_path()));
      lost.erase(replaced);
    }
    enrol(roster, folders, index, std::move(member));
  }
}

// The metadata's copies go to the first few.
void spread_over_devices(Roster& roster, std::span<const Folder> folders) {
  std::map<uint64_t, int> count_by_device;
  std::map<size_t, int> turn;
  for (const auto& drive : roster.present) turn[drive.folder] = count_by_device[folders[drive.folder].device]++;
  std::ranges::sort(roster.present, {}, [&](const auto& drive) { return std::pair(turn[drive.folder], drive.folder); });
  if (const size_t devices = count_by_device.size(); devices < roster.present.size()) {
    roster.notes.push_back(fmt::format("{} drives share {} device{}, so one failure can take several of them",
                                       roster.present.size(), devices, devices == 1 ? "" : "s"));
  }
}

}  // namespace

// Of two labels of one generation, left by a start that was cut short, the one that names the drives at hand.
const record::Label* newest_label(std::span<const Folder> folders) {
  const auto newest = std::ranges::max_element(folders, {}, [&](const Folder& folder) {
    return std::pair(folder.label.membership().generation(), -std::ssize(members_not_found(folder.label, folders)));
  });
  return newest != folders.end() && newest->label.membership().generation() > 0 ? &newest->label : nullptr;
}

Result<Roster> roster_for_new_store(std::span<const Folder> folders) {
  Roster roster;
  roster.label.set_store(secure_random_number());
  for (size_t i = 0; i < folders.size(); ++i) {
    if (folders[i].state != Folder::State::empty && !is_labelled(folders[i])) {
      return fail(Errc::invalid_argument, "{}; a new store needs empty folders", folders[i].problem);
    }
    enrol(roster, folders, i, member_with(secure_random_number()));
  }
  spread_over_devices(roster, folders);
  return roster;
}

Result<void> check_belongs(const Folder& folder, const record::Label& known, std::span<const Folder> earlier) {
  if (!is_labelled(folder)) return {};
  if (folder.label.store() != known.store()) {
    return fail(Errc::invalid_argument, "{} belongs to a different store than the other drives", folder.path.string());
  }
  for (const Folder& other : earlier) {
    if (&other == &folder || !is_labelled(other) || other.label.drive() != folder.label.drive()) continue;
    return fail(Errc::invalid_argument, "{} is a copy of {}; give only the original", folder.path.string(),
                other.path.string());
  }
  return {};
}

Result<void> check_enough_drives(const record::Label& known, std::span<const Folder> folders) {
  std::vector<std::string> paths;
  for (const Member& member : members_not_found(known, folders)) {
    if (!member.written_off()) paths.push_back(member.last_path());
  }
  if (paths.size() <= known.losses()) return {};
  return fail(Errc::unavailable,
              "{} of the store's {} drives are missing, empty or damaged ({}), and it survives the loss of {}. Nothing "
              "was changed. Bring them back, or add --salvage to serve what is left, read-only",
              paths.size(), counted_drives(known), fmt::join(paths, ", "), known.losses());
}

Roster revise_roster(const record::Label& known, std::span<const Folder> folders, bool take_in_empty) {
  Roster roster;
  roster.label.set_store(known.store());
  roster.label.set_losses(known.losses());
  for (size_t i = 0; i < folders.size(); ++i) {
    if (!is_labelled(folders[i])) continue;
    const auto member = std::ranges::find(known.members(), folders[i].label.drive(), &Member::id);
    Member returning = member_with(folders[i].label.drive());
    returning.set_has_stale_shards(true);
    enrol(roster, folders, i, member != known.members().end() ? *member : returning);
  }
  std::vector<Member> lost = members_not_found(known, folders);
  if (take_in_empty) enrol_empty(roster, folders, lost);
  for (const Folder& folder : folders) {
    if (folder.state != Folder::State::unusable && folder.state != Folder::State::retired) continue;
    roster.notes.push_back(folder.problem + ", and is left alone");
  }
  for (const Member& member : lost) {
    *roster.label.add_members() = member;
    roster.notes.push_back(fmt::format(
        "the drive that was at {} is missing; bring it back, or put an empty folder in its place", member.last_path()));
  }
  spread_over_devices(roster, folders);
  return roster;
}

size_t counted_drives(const record::Label& label) {
  return std::ranges::count(label.members(), false, &Member::written_off);
}

Member* find_member(record::Label& label, DriveId id) {
  const auto found = std::ranges::find(*label.mutable_members(), std::to_underlying(id), &Member::id);
  return found == label.mutable_members()->end() ? nullptr : &*found;
}

}  // namespace cairn::storage
