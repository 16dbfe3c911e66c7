// The format of a backup: every row of one snapshot, in checksummed frames.
#pragma once

#include "base/file.h"
#include "base/ids.h"
#include "metadata/backup.pb.h"
#include "metadata/records.h"

namespace cairn::metadata {

// Used from one event loop.
class BackupWriter {
 public:
  BackupWriter(Reader& snapshot, StoreId store);

  // The next bytes of the file; none at its end.
  Task<Result<std::string>> next();

 private:
  Cursor cursor_;
  StoreId store_;
  uint64_t frames_ = 0;
  bool ended_ = false;
};

// Its calls block.
class BackupReader {
 public:
  static Result<BackupReader> open(const std::filesystem::path& path);

  // Errc::corrupt if the file is damaged or cut short. Call it until a frame is the last.
  Result<record::BackupFrame> next();

 private:
  explicit BackupReader(File file) : file_(std::move(file)) {}
  Result<std::string> read(size_t bytes);

  File file_;
  uint64_t offset_bytes_ = 0;
  uint64_t frames_ = 0;
};

struct BackupSummary {
  StoreId store = {};
  uint64_t rows = 0;
};

// Reads the whole file, and fails unless it is sound. Blocks.
Result<BackupSummary> verify_backup(const std::filesystem::path& path);

}  // namespace cairn::metadata
