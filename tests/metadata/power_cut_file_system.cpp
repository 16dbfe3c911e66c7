#include "tests/metadata/power_cut_file_system.h"

#include <pthread.h>

#include <array>
#include <fstream>

namespace cairn::metadata {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

namespace {

bool this_thread_does(PowerCutFileSystem::Work work) {
  using enum PowerCutFileSystem::Work;
  if (work == any) return true;
  std::array<char, 16> name{};
  CAIRN_CHECK(pthread_getname_np(pthread_self(), name.data(), name.size()) == 0);
  return std::string_view(name.data()).starts_with(work == flush ? "rocksdb:high" : "rocksdb:low");
}

}  // namespace

class PowerCutFileSystem::WrittenFile final : public rocksdb::FSWritableFile {
 public:
  WrittenFile(PowerCutFileSystem& files, Inode& inode, std::unique_ptr<FSWritableFile> file)
      : files_(files), inode_(inode), file_(std::move(file)) {}

  using FSWritableFile::Append;
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options, IODebugContext* debug) override {
    return files_.operate([&] {
      inode_.written_bytes += data.size();
      return file_->Append(data, options, debug);
    });
  }

  IOStatus Flush(const IOOptions& options, IODebugContext* debug) override { return file_->Flush(options, debug); }

  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    return files_.operate([&] {
      if (files_.has_power_) inode_.synced_bytes = inode_.written_bytes;
      // A log writes nothing until it is synced. For other files a real sync would only cost time.
      return inode_.written_in_place ? file_->Sync(options, debug) : file_->Flush(options, debug);
    });
  }

  IOStatus Close(const IOOptions& options, IODebugContext* debug) override {
    return files_.operate([&] { return file_->Close(options, debug); });
  }

  uint64_t GetFileSize(const IOOptions& options, IODebugContext* debug) override {
    return file_->GetFileSize(options, debug);
  }

 private:
  PowerCutFileSystem& files_;
  Inode& inode_;
  std::unique_ptr<FSWritableFile> file_;
};

class PowerCutFileSystem::SyncedFolder final : public rocksdb::FSDirectory {
 public:
  SyncedFolder(PowerCutFileSystem& files, std::filesystem::path path) : files_(files), path_(std::move(path)) {}

  IOStatus Fsync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    return files_.operate([this] {
      Folder& folder = files_.folders_[path_];
      if (files_.has_power_) folder.make_durable(folder.unsynced.size());
      return IOStatus::OK();
    });
  }

  IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return IOStatus::OK(); }

 private:
  PowerCutFileSystem& files_;
  std::filesystem::path path_;
};

void PowerCutFileSystem::Folder::change(const Entries& entries) {
  for (const auto& [path, inode] : entries) current[path] = inode;
  unsynced.push_back(entries);
}

// As in a journalling file system, the changes to one folder reach the drive in order.
void PowerCutFileSystem::Folder::make_durable(size_t changes) {
  for (size_t i = 0; i < changes; ++i) {
    for (const auto& [path, inode] : unsynced[i]) durable[path] = inode;
  }
  unsynced.clear();
}

void PowerCutFileSystem::cut_power_after(uint64_t operations, Work work) {
  const std::scoped_lock lock(mutex_);
  operations_left_ = operations;
  counted_work_ = work;
}

void PowerCutFileSystem::cut_power() {
  const std::scoped_lock lock(mutex_);
  has_power_ = false;
}

bool PowerCutFileSystem::has_power() const {
  const std::scoped_lock lock(mutex_);
  return has_power_;
}

bool PowerCutFileSystem::admit_operation() {
  return operate([] { return IOStatus::OK(); }).ok();
}

void PowerCutFileSystem::restore_power() {
  const std::scoped_lock lock(mutex_);
  for (const auto& inode : inodes_) tear(*inode);
  for (auto& [name, folder] : folders_) {
    folder.make_durable(random_.between(0, folder.unsynced.size()));
    for (const auto& [path, inode] : folder.durable) {
      std::filesystem::remove(path);
      if (inode != nullptr) std::filesystem::create_hard_link(inode->spare_link, path);
    }
  }
  for (const auto& inode : inodes_) std::filesystem::remove(inode->spare_link);
  folders_.clear();
  inodes_.clear();
  operations_left_.reset();
  has_power_ = true;
}

IOStatus PowerCutFileSystem::NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                             std::unique_ptr<rocksdb::FSWritableFile>* result, IODebugContext* debug) {
  return operate([&] {
    Folder& folder = folder_tracking(path);
    std::unique_ptr<rocksdb::FSWritableFile> file;
    IOStatus status = target()->NewWritableFile(path, options, &file, debug);
    if (!status.ok()) return status;
    if (folder.current[path] == nullptr) folder.change({{path, new_inode(path)}});
    Inode& inode = *folder.current[path];
    inode = {.spare_link = inode.spare_link, .written_in_place = path.ends_with(".log")};
    *result = std::make_unique<WrittenFile>(*this, inode, std::move(file));
    return status;
  });
}

IOStatus PowerCutFileSystem::NewDirectory(const std::string& path, const IOOptions& /*options*/,
                                          std::unique_ptr<rocksdb::FSDirectory>* result, IODebugContext* /*debug*/) {
  *result = std::make_unique<SyncedFolder>(*this, path);
  return IOStatus::OK();
}

IOStatus PowerCutFileSystem::RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                                        IODebugContext* debug) {
  return operate([&] {
    Folder& folder = folder_tracking(from);
    CAIRN_CHECK(&folder_tracking(to) == &folder);
    IOStatus status = target()->RenameFile(from, to, options, debug);
    if (status.ok()) folder.change({{from, nullptr}, {to, folder.current[from]}});
    return status;
  });
}

IOStatus PowerCutFileSystem::DeleteFile(const std::string& path, const IOOptions& options, IODebugContext* debug) {
  return operate([&] {
    Folder& folder = folder_tracking(path);
    IOStatus status = target()->DeleteFile(path, options, debug);
    if (status.ok()) folder.change({{path, nullptr}});
    return status;
  });
}

// The operation that meets the cut is run, so that a log's last write is there to be torn, but it syncs nothing.
IOStatus PowerCutFileSystem::operate(const std::function<IOStatus()>& operation) {
  const std::scoped_lock lock(mutex_);
  if (has_power_) {
    if (operations_left_ && this_thread_does(counted_work_)) has_power_ = (*operations_left_)-- > 0;
    IOStatus status = operation();
    if (has_power_) return status;
  }
  // RocksDB sleeps for a second after a compaction fails with any other error.
  return this_thread_does(Work::compaction) ? IOStatus::Busy("the power is off")
                                            : IOStatus::IOError("the power is off");
}

PowerCutFileSystem::Folder& PowerCutFileSystem::folder_tracking(const std::filesystem::path& path) {
  Folder& folder = folders_[path.parent_path()];
  if (!folder.current.contains(path)) {
    folder.current[path] = folder.durable[path] = std::filesystem::exists(path) ? new_inode(path) : nullptr;
  }
  return folder;
}

PowerCutFileSystem::Inode* PowerCutFileSystem::new_inode(const std::filesystem::path& path) {
  const std::filesystem::path link = spare_links_.path() / std::to_string(inodes_.size());
  std::filesystem::create_hard_link(path, link);
  return inodes_.emplace_back(std::make_unique<Inode>(link)).get();
}

// A file that grows keeps some prefix of its unsynced bytes. One that is written over zeros may keep any sectors.
void PowerCutFileSystem::tear(const Inode& inode) {
  constexpr uint64_t kSectorBytes = 512;
  const uint64_t end = std::min<uint64_t>(inode.written_bytes, std::filesystem::file_size(inode.spare_link));
  if (end <= inode.synced_bytes || random_.chance(0.2)) return;
  if (!inode.written_in_place || random_.chance(0.3)) {
    const uint64_t kept_bytes = random_.chance(0.5) ? inode.synced_bytes : random_.between(inode.synced_bytes, end);
    std::filesystem::resize_file(inode.spare_link, kept_bytes);
    return;
  }
  std::fstream file(inode.spare_link);
  for (uint64_t offset = inode.synced_bytes; offset < end;) {
    const uint64_t next = std::min(end, round_down(offset, kSectorBytes) + random_.between(1, 64) * kSectorBytes);
    if (random_.chance(0.5)) file.seekp(static_cast<std::streamoff>(offset)) << std::string(next - offset, '\0');
    offset = next;
  }
}

}  // namespace cairn::metadata
