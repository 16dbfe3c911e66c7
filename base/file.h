// Files and folders, by calls that block. Whatever these create, only its owner can read.
#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "base/bytes.h"
#include "base/result.h"

namespace cairn {

class File {
 public:
  // `flags` are those of open(2). O_DIRECT is dropped on a file system that lacks it.
  static Result<File> open(const std::filesystem::path& path, int flags);

  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(path_, other.path_);
    return *this;
  }
  ~File();

  int descriptor() const { return descriptor_; }
  const std::filesystem::path& path() const { return path_; }

  Result<void> write_at(uint64_t offset_bytes, ConstBytes bytes) const;
  Result<void> sync() const;

  // The error for a call on this file that failed with errno `number`.
  std::unexpected<Error> failure(int number, std::string_view verb) const;

 private:
  File(int descriptor, std::filesystem::path path) : descriptor_(descriptor), path_(std::move(path)) {}

  int descriptor_;
  std::filesystem::path path_;
};

// At most the first `limit_bytes` of the file.
Result<std::string> read_file(const std::filesystem::path& path, size_t limit_bytes);

// After a power cut the file holds its old content or the new; after success, the new.
Result<void> replace_file(const std::filesystem::path& path, std::string_view content);

// Makes the folder's list of entries durable.
Result<void> sync_folder(const std::filesystem::path& path);

// Durably makes the folder, whose parent must exist, unless it is there.
Result<void> ensure_folder(const std::filesystem::path& path);

}  // namespace cairn
