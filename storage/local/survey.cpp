#include "storage/local/survey.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>

namespace cairn::storage {
namespace {

namespace fs = std::filesystem;

// A fresh file system has lost+found, and a server may have been making the others when it was emptied.
Result<bool> is_empty_folder(const fs::path& path) {
  std::error_code error;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    const bool is_leftover = entry->is_regular_file(error) &&
                             (name == kBallastFile || name == kProbeFile || name == std::string(kLabelFile) + ".new");
    if (name != "lost+found" && !is_leftover) return false;
  }
  if (error) return fail_with_errno(error.value(), "cannot list " + path.string());
  return true;
}

Result<void> classify(Folder& folder) {
  Result<record::Label> label = read_label(folder.path);
  if (label && label->retired()) {
    folder.problem = fmt::format("{} was drained, and has left the store", folder.path.string());
    folder.state = Folder::State::retired;
    return {};
  }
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

}  // namespace

Result<std::vector<Folder>> examine(std::span<const fs::path> paths) {
  std::vector<Folder> folders;
  for (const fs::path& given : paths) {
    std::error_code ignored;
    const fs::path path = normal_path(given);
    const auto is_same = [&](const Folder& other) {
      return other.path == path || fs::equivalent(other.path, path, ignored);
    };
    if (std::ranges::any_of(folders, is_same)) return fail(Errc::invalid_argument, "{} is given twice", given.string());
    folders.push_back(CAIRN_TRY_SYNC(examine_one(path)));
  }
  return folders;
}

Folder examine_again(const fs::path& path) {
  Result<Folder> folder = examine_one(path);
  return folder ? std::move(*folder) : Folder{.path = path, .problem = folder.error().message};
}

bool still_holds(const Folder& folder, uint64_t drive) {
  struct stat locked{};
  struct stat named{};
  if (fstat(folder.lock->descriptor(), &locked) != 0 || stat(folder.path.c_str(), &named) != 0) return false;
  if (locked.st_dev != named.st_dev || locked.st_ino != named.st_ino) return false;
  std::error_code ignored;
  const Result<record::Label> label = read_label(folder.path);
  return label && label->drive() == drive && fs::is_directory(folder.path / kShardsFolder, ignored) &&
         fs::is_directory(folder.path / kMetadataFolder, ignored);
}

fs::path normal_path(const fs::path& path) {
  std::error_code ignored;  // opening the folder will report it
  return (fs::absolute(path, ignored) / "").lexically_normal().parent_path();
}

}  // namespace cairn::storage
