#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace cairn {

Result<File> File::open(const std::filesystem::path& path, int flags) {
  const int descriptor = ::open(path.c_str(), (flags & ~O_DIRECT) | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return fail_with_errno(errno, "cannot open " + path.string());
  if ((flags & O_DIRECT) != 0) fcntl(descriptor, F_SETFL, O_DIRECT);
  return File(descriptor, path);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

Result<void> File::write_at(uint64_t offset_bytes, ConstBytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset_bytes));
    if (written < 0) return failure(errno, "write");
    bytes = bytes.subspan(written);
    offset_bytes += written;
  }
  return {};
}

Result<void> File::sync() const {
  if (fsync(descriptor_) != 0) return failure(errno, "flush");
  return {};
}

std::unexpected<Error> File::failure(int number, std::string_view verb) const {
  return fail_with_errno(number, fmt::format("cannot {} {}", verb, path_.string()));
}

Result<std::string> read_file(const std::filesystem::path& path, size_t limit_bytes) {
  const File file = CAIRN_TRY_SYNC(File::open(path, O_RDONLY));
  std::string content;
  for (std::array<char, 16_KiB> piece; content.size() < limit_bytes;) {
    const ssize_t got = read(file.descriptor(), piece.data(), std::min(piece.size(), limit_bytes - content.size()));
    if (got < 0) return file.failure(errno, "read");
    if (got == 0) break;
    content.append(piece.data(), got);
  }
  return content;
}

Result<void> replace_file(const std::filesystem::path& path, std::string_view content) {
  const File draft = CAIRN_TRY_SYNC(File::open(path.string() + ".new", O_WRONLY | O_CREAT | O_TRUNC));
  CAIRN_TRY_SYNC(draft.write_at(0, bytes_of(content)));
  CAIRN_TRY_SYNC(draft.sync());
  if (rename(draft.path().c_str(), path.c_str()) != 0) return draft.failure(errno, "rename");
  return sync_folder(path.parent_path());
}

Result<void> sync_folder(const std::filesystem::path& path) {
  return CAIRN_TRY_SYNC(File::open(path, O_RDONLY | O_DIRECTORY)).sync();
}

Result<void> ensure_folder(const std::filesystem::path& path) {
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    return fail_with_errno(errno, "cannot make " + path.string());
  }
  CAIRN_TRY_SYNC(sync_folder(path));
  return sync_folder(path.parent_path());
}

}  // namespace cairn
