#include "storage/local/survey.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>

#include "base/random.h"

namespace cairn::storage {
namespace {

namespace fs = std::filesystem;
using Member = record::Label::Member;

// A fresh file system has lost+found, and formatting that was cut short leaves a draft of the label.
Result<bool> is_empty_folder(const fs::path& path) {
  std::error_code error;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name != "lost+found" && name != std::string(kLabelFile) + ".new") return false;
  }
  if (error) return fail_with_errno(error.value(), "cannot list " + path.string());
  return true;
}

Result<void> classify(Folder& folder) {
  Result<record::Label> label = read_label(folder.path);
  if (label) {
    folder.state = Folder::State::labelled;
    folder.label = std::move(*label);
    return {};
  }
  if (failed_with(label, Errc::not_implemented)) return std::unexpected(label.error());
  folder.problem = label.error().message;
  if (!failed_with(label, Errc::absent)) return {};
  const Result<bool> empty = is_empty_folder(folder.path);
  if (empty.value_or(false)) folder.state = Folder::State::empty;
  folder.problem = empty ? fmt::format("{} has files in it but no label", folder.path.string()) : empty.error().message;
  return {};
}

Result<Folder> examine_one(const fs::path& path) {
  Folder folder{path};
  Result<File> lock = File::open(path, O_RDONLY | O_DIRECTORY);
  if (!lock) {
    folder.state = failed_with(lock, Errc::absent) ? Folder::State::absent : Folder::State::unusable;
    folder.problem = lock.error().message;
    return folder;
  }
  if (flock(lock->descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return lock->failure(errno, "lock");
    return fail(Errc::unavailable, "{} is in use by another cairn server", path.string());
  }
  struct stat own{};
  struct stat parent{};
  struct statvfs space{};
  if (fstat(lock->descriptor(), &own) != 0 || fstatat(lock->descriptor(), "..", &parent, 0) != 0 ||
      fstatvfs(lock->descriptor(), &space) != 0) {
    folder.problem = lock->failure(errno, "examine").error().message;
    return folder;
  }
  folder.capacity_bytes = space.f_blocks * space.f_frsize;
  folder.device = own.st_dev;
  folder.has_own_file_system = own.st_dev != parent.st_dev;
  folder.lock.emplace(std::move(*lock));
  CAIRN_TRY_SYNC(classify(folder));
  return folder;
}

bool is_in_store(const Folder& folder) {
  return folder.state == Folder::State::labelled && folder.label.membership().generation() > 0;
}

void enrol(Roster& roster, const Folder& folder, uint64_t id) {
  Member& member = *roster.label.add_members();
  member.set_id(id);
  member.set_last_path(folder.path);
  member.set_had_own_file_system(folder.has_own_file_system);
  roster.present.push_back({&folder, DriveId{id}});
}

std::vector<Member> members_not_found(const record::Label& label, std::span<const Folder> folders) {
  std::vector<Member> lost;
  for (const Member& member : label.members()) {
    const auto is_it = [&](const Folder& folder) {
      return folder.state == Folder::State::labelled && folder.label.drive() == member.id();
    };
    if (std::ranges::none_of(folders, is_it)) lost.push_back(member);
  }
  return lost;
}

// Of two labels of one generation, left by a start that was cut short, the one that names the drives at hand.
const Folder& newest_of(std::span<const Folder> folders) {
  return *std::ranges::max_element(folders, {}, [&](const Folder& folder) {
    return std::pair(folder.label.membership().generation(), -std::ssize(members_not_found(folder.label, folders)));
  });
}

Result<void> enrol_labelled(Roster& roster, std::span<const Folder> folders, const Folder& newest) {
  for (const Folder& folder : folders) {
    if (folder.state != Folder::State::labelled) continue;
    if (folder.label.store() != newest.label.store()) {
      return fail(Errc::invalid_argument, "{} and {} belong to different stores; give only the drives of one",
                  newest.path.string(), folder.path.string());
    }
    const auto twin = std::ranges::find(roster.present, DriveId{folder.label.drive()}, &Roster::Present::id);
    if (twin != roster.present.end()) {
      return fail(Errc::invalid_argument, "{} is a copy of {}; give only the original", folder.path.string(),
                  twin->folder->path.string());
    }
    enrol(roster, folder, folder.label.drive());
    roster.memberships.push_back(folder.label.membership());
  }
  return {};
}

// Folders at the path of a lost drive choose first.
void enrol_empty(Roster& roster, std::span<const Folder> folders, std::vector<Member>& lost) {
  std::vector<const Folder*> empty;
  for (const Folder& folder : folders) {
    if (folder.state == Folder::State::empty) empty.push_back(&folder);
  }
  const auto lost_at = [&](const Folder* folder) {
    return std::ranges::find(lost, folder->path.string(), &Member::last_path);
  };
  std::ranges::partition(empty, [&](const Folder* folder) { return lost_at(folder) != lost.end(); });

  for (const Folder* folder : empty) {
    const auto replaced = lost_at(folder) != lost.end() ? lost_at(folder) : lost.begin();
    if (replaced == lost.end()) {
      roster.notes.push_back(fmt::format("{} is added as a new drive", folder->path.string()));
    } else if (replaced->had_own_file_system() && !folder->has_own_file_system) {
      roster.notes.push_back(fmt::format("{} is not mounted, and is left alone", folder->path.string()));
      continue;
    } else {
      roster.notes.push_back(fmt::format("{} is empty, and takes the place of the drive that was at {}",
                                         folder->path.string(), replaced->last_path()));
      lost.erase(replaced);
    }
    enrol(roster, *folder, secure_random_number());
  }
}

std::unexpected<Error> too_many_lost(const record::Label& label, std::span<const Member> lost) {
  std::vector<std::string_view> paths;
  for (const Member& member : lost) paths.push_back(member.last_path());
  return fail(Errc::unavailable,
              "{} of the store's {} drives are missing, empty or damaged ({}), and it survives the loss of {}. Nothing "
              "was changed. Bring them back, or add --salvage to serve what is left, read-only",
              lost.size(), label.members_size(), fmt::join(paths, ", "), label.losses());
}

}  // namespace

Result<std::vector<Folder>> examine(std::span<const fs::path> paths) {
  std::vector<Folder> folders;
  for (const fs::path& given : paths) {
    std::error_code ignored;  // opening the folder will report it
    fs::path path = (fs::absolute(given, ignored) / "").lexically_normal().parent_path();
    const auto is_same = [&](const Folder& other) {
      return other.path == path || fs::equivalent(other.path, path, ignored);
    };
    if (std::ranges::any_of(folders, is_same)) return fail(Errc::invalid_argument, "{} is given twice", given.string());
    folders.push_back(CAIRN_TRY_SYNC(examine_one(path)));
  }
  return folders;
}

bool is_unformatted(std::span<const Folder> folders) { return std::ranges::none_of(folders, is_in_store); }

Result<Roster> roster_for_new_store(std::span<const Folder> folders) {
  Roster roster;
  roster.label.set_store(secure_random_number());
  for (const Folder& folder : folders) {
    if (folder.state != Folder::State::empty && folder.state != Folder::State::labelled) {
      return fail(Errc::invalid_argument, "{}; a new store needs empty folders", folder.problem);
    }
    enrol(roster, folder, secure_random_number());
  }
  return roster;
}

Result<Roster> roster_for_existing_store(std::span<const Folder> folders, bool salvage) {
  const Folder& newest = newest_of(folders);
  Roster roster;
  roster.label.set_store(newest.label.store());
  roster.label.set_losses(newest.label.losses());
  CAIRN_TRY_SYNC(enrol_labelled(roster, folders, newest));

  std::vector<Member> lost = members_not_found(newest.label, folders);
  if (!salvage && lost.size() > newest.label.losses()) return too_many_lost(newest.label, lost);
  if (!salvage) enrol_empty(roster, folders, lost);
  for (const Folder& folder : folders) {
    if (folder.state == Folder::State::unusable) roster.notes.push_back(folder.problem + ", and is left alone");
  }
  for (const Member& member : lost) {
    *roster.label.add_members() = member;
    roster.notes.push_back(
        fmt::format("the drive that was at {} is missing; bring it back, or put an empty folder in "
                    "its place and restart",
                    member.last_path()));
  }
  return roster;
}

}  // namespace cairn::storage
