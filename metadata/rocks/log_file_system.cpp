#include "metadata/rocks/log_file_system.h"

#include <fcntl.h>

#include <algorithm>

#include "base/buffer.h"
#include "base/file.h"

namespace cairn::metadata {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

IOStatus status_of(const Error& error) {
  return error.code == Errc::no_space ? IOStatus::NoSpace(error.message) : IOStatus::IOError(error.message);
}

class LogFile final : public rocksdb::FSWritableFile {
 public:
  explicit LogFile(File file) : file_(std::move(file)) {}

  using FSWritableFile::Append;
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    tail_.append(data.data(), data.size());
    dirty_ = true;
    return IOStatus::OK();
  }

  IOStatus Flush(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return IOStatus::OK(); }

  IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    const Result<void> written = write_tail();
    return written ? IOStatus::OK() : status_of(written.error());
  }

  IOStatus Close(const IOOptions& options, IODebugContext* debug) override { return Sync(options, debug); }

  uint64_t GetFileSize(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    return tail_offset_bytes_ + tail_.size();
  }

 private:
  // The last, partly filled block is written again each time, as the page cache would do.
  Result<void> write_tail() {
    if (!dirty_) return {};
    const Buffer blocks(round_up(tail_.size(), kIoAlignment));
    std::fill(std::ranges::copy(bytes_of(tail_), blocks.bytes().begin()).out, blocks.bytes().end(), 0);
    CAIRN_TRY_SYNC(file_.write_at(tail_offset_bytes_, blocks.bytes()));
    if (const uint64_t end = tail_offset_bytes_ + blocks.size(); end >= zeroed_end_bytes_) {
      CAIRN_TRY_SYNC(file_.write_at(end, zeros_to_write_ahead()));
      zeroed_end_bytes_ = end + zeros_to_write_ahead().size();
    }
    const size_t whole_bytes = round_down(tail_.size(), kIoAlignment);
    tail_.erase(0, whole_bytes);
    tail_offset_bytes_ += whole_bytes;
    dirty_ = false;
    return {};
  }

  File file_;
  std::string tail_;
  uint64_t tail_offset_bytes_ = 0;
  uint64_t zeroed_end_bytes_ = 0;
  bool dirty_ = false;
};

class LogFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  using FileSystemWrapper::FileSystemWrapper;

  const char* Name() const override { return "CairnPrezeroedLogs"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, IODebugContext* debug) override {
    if (!path.ends_with(".log")) return target()->NewWritableFile(path, options, result, debug);
    Result<File> file = File::open(path, O_WRONLY | O_CREAT | O_TRUNC | O_DIRECT | O_DSYNC);
    if (!file) return status_of(file.error());
    *result = std::make_unique<LogFile>(std::move(*file));
    return IOStatus::OK();
  }
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> with_prezeroed_logs(const std::shared_ptr<rocksdb::FileSystem>& base) {
  return std::make_shared<LogFileSystem>(base);
}

}  // namespace cairn::metadata
