#include "storage/local/opening.h"

#include <algorithm>

namespace cairn::storage {
namespace {

namespace fs = std::filesystem;

Result<Opening> for_new_store(std::span<const fs::path> paths) {
  for (const fs::path& path : paths) {
    std::error_code error;
    fs::create_directories(normal_path(path).parent_path(), error);
    if (error) return fail_with_errno(error.value(), "cannot make " + path.string());
    if (!fs::exists(path, error)) CAIRN_TRY_SYNC(ensure_folder(normal_path(path)));
  }
  Opening opening{CAIRN_TRY_SYNC(examine(paths))};
  if (newest_label(opening.folders) != nullptr)
    return fail(Errc::unavailable, "another server has just formatted these drives");
  opening.roster = CAIRN_TRY_SYNC(roster_for_new_store(opening.folders));
  return opening;
}

void add_remembered_folders(std::vector<Folder>& folders, const record::Label& known) {
  for (const auto& member : known.members()) {
    const auto is_it = [&](const Folder& folder) {
      return folder.path == member.last_path() || folder.label.drive() == member.id();
    };
    if (!member.added_while_serving() || std::ranges::any_of(folders, is_it)) continue;
    folders.push_back(examine_again(member.last_path()));
    folders.back().added_while_serving = true;
  }
}

void give_up_missing(Roster& roster) {
  auto& members = *roster.label.mutable_members();
  members.erase(members.begin() + std::ssize(roster.present), members.end());
}

}  // namespace

Result<Opening> Opening::of(std::vector<fs::path> paths, Purpose purpose) {
  Opening opening{CAIRN_TRY_SYNC(examine(paths))};
  if (newest_label(opening.folders) == nullptr) {
    if (purpose != Purpose::format && purpose != Purpose::serve_or_format) {
      return fail(Errc::unavailable,
                  "no store was found on the drives. If they are new, format them with `cairn init --config FILE`; if "
                  "not, check that they are mounted");
    }
    opening.folders.clear();
    return for_new_store(paths);
  }
  if (purpose == Purpose::format) {
    return fail(Errc::invalid_argument, "these drives already hold a store; start it with `cairn server`");
  }
  add_remembered_folders(opening.folders, record::Label(*newest_label(opening.folders)));
  const std::span<const Folder> folders = opening.folders;
  const record::Label& known = *newest_label(folders);
  for (size_t i = 0; i < folders.size(); ++i) {
    CAIRN_TRY_SYNC(check_belongs(folders[i], known, folders.first(i)));
    if (folders[i].state == Folder::State::labelled) opening.memberships.push_back(folders[i].label.membership());
  }
  if (purpose != Purpose::salvage && purpose != Purpose::restore) CAIRN_TRY_SYNC(check_enough_drives(known, folders));
  opening.roster = revise_roster(known, folders, /*take_in_empty=*/purpose != Purpose::salvage);
  if (purpose == Purpose::restore && !check_enough_drives(opening.roster.label, folders))
    give_up_missing(opening.roster);
  return opening;
}

}  // namespace cairn::storage
