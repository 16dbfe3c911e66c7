#include "metadata/rocks/rocks_engine.h"

#include <rocksdb/db.h>
#include <rocksdb/snapshot.h>

#include <mutex>

#include "base/async/thread_pool.h"
#include "base/file.h"
#include "metadata/rocks/log_file_system.h"
#include "metadata/rocks/options.h"
#include "metadata/tables.h"

namespace cairn::metadata {
namespace {

constexpr size_t kReadThreads = 8;

// A longer scan, or one that meets more deleted keys, would hold the event loop up for too long.
constexpr size_t kMaxRowsOnLoop = 64;
constexpr uint64_t kMaxSkippedOnLoop = 256;

// RocksDB passes over a zeroed stretch of its log in silence and goes on with the records after it. Each write sets one
// of these keys to its number and adds 1 to the other, so they differ after any such gap.
const std::string last_write_key = std::string(kEndOfTables) + "last";
const std::string write_count_key = std::string(kEndOfTables) + "count";

enum class Blocking { forbidden, allowed };

// A stored value is its revision, then the caller's bytes.
Revision revision_in(const rocksdb::Slice& stored) { return load_big_endian<Revision>(stored.ToStringView()); }
std::string_view value_in(const rocksdb::Slice& stored) { return stored.ToStringView().substr(sizeof(Revision)); }

Result<void> checked(const rocksdb::Status& status, const rocksdb::DB& database) {
  if (status.ok()) return {};
  return fail(status.IsCorruption() ? Errc::corrupt : Errc::io, "{}: {}", database.GetName(), status.ToString());
}

// Reads on the event loop what is in memory, and the rest on other threads.
class RocksSnapshot final : public Reader {
 public:
  RocksSnapshot(rocksdb::DB& database, ThreadPool& readers)
      : database_(database), readers_(readers), snapshot_(&database) {}

  Task<Result<Row>> get(std::string_view key) override {
    Row row;
    rocksdb::Status status = read_row(key, Blocking::forbidden, row);
    if (status.IsIncomplete()) status = co_await readers_.run([&] { return read_row(key, Blocking::allowed, row); });
    CAIRN_TRY(checked(status, database_));
    co_return row;
  }

  Task<Result<std::vector<Page>>> scan_together(std::span<const Range> ranges, size_t limit) override {
    std::vector<Page> pages;
    const auto read = [&](Blocking blocking) { return read_pages(ranges, limit, blocking, pages); };
    rocksdb::Status status = limit <= kMaxRowsOnLoop ? read(Blocking::forbidden) : rocksdb::Status::Incomplete();
    if (status.IsIncomplete()) status = co_await readers_.run([&] { return read(Blocking::allowed); });
    CAIRN_TRY(checked(status, database_));
    co_return pages;
  }

 private:
  rocksdb::ReadOptions options_for(Blocking blocking) {
    rocksdb::ReadOptions options;
    options.snapshot = snapshot_.snapshot();
    // cairn writes none. While looking for them, RocksDB 7.8 drops an error at the start of a file, and ends the scan.
    options.ignore_range_deletions = true;
    if (blocking == Blocking::forbidden) {
      options.read_tier = rocksdb::kBlockCacheTier;
      options.max_skippable_internal_keys = kMaxSkippedOnLoop;
    }
    return options;
  }

  rocksdb::Status read_row(std::string_view key, Blocking blocking, Row& row) {
    rocksdb::PinnableSlice stored;
    const rocksdb::Status status = database_.Get(options_for(blocking), database_.DefaultColumnFamily(), key, &stored);
    // Forbidden to open a table file, RocksDB 7.8 reports success with no value.
    if (status.ok() && stored.size() < sizeof(Revision)) {
      return blocking == Blocking::forbidden ? rocksdb::Status::Incomplete()
                                             : rocksdb::Status::Corruption("a short value");
    }
    if (status.ok()) row = {revision_in(stored), std::string(value_in(stored))};
    return status.IsNotFound() ? rocksdb::Status::OK() : status;
  }

  rocksdb::Status read_pages(std::span<const Range> ranges, size_t limit, Blocking blocking, std::vector<Page>& pages) {
    rocksdb::ReadOptions options = options_for(blocking);
    pages.clear();
    for (const Range& range : ranges) {
      Page& page = pages.emplace_back();
      if (range.begin >= range.end) continue;
      const rocksdb::Slice end(range.end);
      options.iterate_upper_bound = &end;
      const std::unique_ptr<rocksdb::Iterator> row(database_.NewIterator(options));
      for (row->Seek(range.begin); row->Valid(); row->Next()) {
        page.add(row->key().ToStringView(), revision_in(row->value()), value_in(row->value()));
        page.more = page.full(limit);
        if (page.more) break;
      }
      if (!row->status().ok()) return row->status();
    }
    return rocksdb::Status::OK();
  }

  rocksdb::DB& database_;
  ThreadPool& readers_;
  rocksdb::ManagedSnapshot snapshot_;
};

class RocksEngine final : public Engine {
 public:
  RocksEngine(rocksdb::DB* database, ThreadPool& readers) : database_(database), readers_(readers) { publish(); }

  Task<Result<Row>> get(std::string_view key) override {
    const std::shared_ptr<Reader> held = snapshot();
    co_return co_await held->get(key);
  }

  Task<Result<std::vector<Page>>> scan_together(std::span<const Range> ranges, size_t limit) override {
    const std::shared_ptr<Reader> held = snapshot();
    co_return co_await held->scan_together(ranges, limit);
  }

  Task<Result<void>> write(std::span<const Change> changes) override {
    return writer_.run([this, changes] { return write_now(changes); });
  }

  Task<Result<void>> verify_files() override {
    return readers_.run([this] { return check(database_->VerifyChecksum()); });
  }

  void publish() override {
    std::shared_ptr<Reader> latest = std::make_shared<RocksSnapshot>(*database_, readers_);
    const std::scoped_lock lock(mutex_);
    published_.swap(latest);
  }

  std::shared_ptr<Reader> snapshot() override {
    const std::scoped_lock lock(mutex_);
    return published_;
  }

  Result<void> check_for_gaps() {
    writes_ = CAIRN_TRY_SYNC(read_number(last_write_key));
    if (CAIRN_TRY_SYNC(read_number(write_count_key)) == writes_) return {};
    return fail(Errc::corrupt, "{} has a gap in its log", database_->GetName());
  }

 private:
  Result<uint64_t> read_number(const std::string& key) const {
    std::string stored;
    const rocksdb::Status status = database_->Get({}, key, &stored);
    if (status.IsNotFound()) return 0;
    CAIRN_TRY_SYNC(check(status));
    return load_big_endian<uint64_t>(stored);
  }

  Result<void> write_now(std::span<const Change> changes) {
    batch_.Clear();
    for (const Change& change : changes) {
      const rocksdb::Slice key(change.key);
      if (change.revision == kAbsent) {
        CAIRN_TRY_SYNC(check(batch_.Delete(key)));
        continue;
      }
      const std::string revision = big_endian(change.revision);
      const std::array<rocksdb::Slice, 2> stored{revision, change.value};
      CAIRN_TRY_SYNC(check(batch_.Put({&key, 1}, {stored.data(), stored.size()})));
    }
    CAIRN_TRY_SYNC(check(batch_.Put(last_write_key, big_endian(++writes_))));
    CAIRN_TRY_SYNC(check(batch_.Merge(write_count_key, big_endian(uint64_t{1}))));
    rocksdb::WriteOptions durably;
    durably.sync = true;
    return check(database_->Write(durably, &batch_));
  }

  Result<void> check(const rocksdb::Status& status) const { return checked(status, *database_); }

  std::unique_ptr<rocksdb::DB> database_;
  ThreadPool& readers_;
  rocksdb::WriteBatch batch_;
  uint64_t writes_ = 0;
  std::mutex mutex_;
  std::shared_ptr<Reader> published_;
  ThreadPool writer_{1};
};

Result<std::shared_ptr<Engine>> open_now(rocksdb::Options options, const std::filesystem::path& folder, OpenMode mode,
                                         ThreadPool& readers) {
  if (mode == OpenMode::create) {
    std::error_code error;
    std::filesystem::remove_all(folder, error);
    if (error) return fail_with_errno(error.value(), "cannot clear " + folder.string());
    CAIRN_TRY_SYNC(ensure_folder(folder));
    options.create_if_missing = true;
  }
  rocksdb::DB* database = nullptr;
  const rocksdb::Status status = mode == OpenMode::read_only ? rocksdb::DB::OpenForReadOnly(options, folder, &database)
                                                             : rocksdb::DB::Open(options, folder, &database);
  if (!status.ok()) return fail(Errc::corrupt, "cannot open {}: {}", folder.string(), status.ToString());
  auto engine = std::make_shared<RocksEngine>(database, readers);
  CAIRN_TRY_SYNC(engine->check_for_gaps());
  return engine;
}

}  // namespace

struct RocksEngines::Shared {
  std::shared_ptr<rocksdb::Cache> block_cache;
  std::unique_ptr<rocksdb::Env> env;
  ThreadPool readers{kReadThreads};
};

RocksEngines::RocksEngines(uint64_t block_cache_bytes)
    : RocksEngines(block_cache_bytes, with_prezeroed_logs(rocksdb::FileSystem::Default())) {}

RocksEngines::RocksEngines(uint64_t block_cache_bytes, const std::shared_ptr<rocksdb::FileSystem>& files)
    : shared_(new Shared{rocksdb::NewLRUCache(block_cache_bytes, 3), rocksdb::NewCompositeEnv(files)}) {}

RocksEngines::~RocksEngines() = default;

Task<Result<std::shared_ptr<Engine>>> RocksEngines::open(std::filesystem::path folder, OpenMode mode) {
  co_return co_await shared_->readers.run(
      [&] { return open_now(rocks_options(*shared_->env, shared_->block_cache), folder, mode, shared_->readers); });
}

}  // namespace cairn::metadata
