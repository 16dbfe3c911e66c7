// A file system for RocksDB, over real files, that can lose power and with it whatever was not synced.
#pragma once

#include <rocksdb/file_system.h>

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "tests/support/random.h"
#include "tests/support/temporary_folder.h"

namespace cairn::metadata {

// Safe to use from any thread. An "operation" is a call that changes or syncs a file or a folder; reads always work.
class PowerCutFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  // Whose operations count towards a cut. Flushes and compactions are those of RocksDB's background threads.
  enum class Work { any, flush, compaction };

  PowerCutFileSystem(const std::shared_ptr<rocksdb::FileSystem>& base, uint64_t seed)
      : FileSystemWrapper(base), random_(seed) {}

  // Lets that many operations of `work` succeed. The next fails, perhaps after taking effect, and so do all after it.
  void cut_power_after(uint64_t operations, Work work);
  void cut_power();
  bool has_power() const;

  // Counts an operation that bypasses this file system, and tells whether it may go ahead.
  bool admit_operation();

  // Leaves the files as a drive might after the cut. Every database must be closed.
  void restore_power();

  const char* Name() const override { return "CairnPowerCut"; }
  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* result,
                                    rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus NewDirectory(const std::string& path, const rocksdb::IOOptions& options,
                                 std::unique_ptr<rocksdb::FSDirectory>* result,
                                 rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus RenameFile(const std::string& from, const std::string& to, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override;

 private:
  class WrittenFile;
  class SyncedFolder;

  // The sizes count only what was appended since the power came on.
  struct Inode {
    std::filesystem::path spare_link;  // keeps the file after its name is gone
    bool written_in_place = false;
    uint64_t written_bytes = 0;
    uint64_t synced_bytes = 0;
  };

  // Null stands for a name that is absent.
  using Entries = std::map<std::filesystem::path, Inode*>;

  // Holds only the names that were touched since the power came on.
  struct Folder {
    Entries current;
    Entries durable;
    std::vector<Entries> unsynced;  // atomic changes, oldest first

    void change(const Entries& entries);
    void make_durable(size_t changes);
  };

  rocksdb::IOStatus operate(const std::function<rocksdb::IOStatus()>& operation);
  Folder& folder_tracking(const std::filesystem::path& path);
  Inode* new_inode(const std::filesystem::path& path);
  void tear(const Inode& inode);

  mutable std::mutex mutex_;
  test::Random random_;
  test::TemporaryFolder spare_links_;
  std::vector<std::unique_ptr<Inode>> inodes_;
  std::map<std::filesystem::path, Folder> folders_;
  bool has_power_ = true;
  std::optional<uint64_t> operations_left_;
  Work counted_work_ = Work::any;
};

}  // namespace cairn::metadata
