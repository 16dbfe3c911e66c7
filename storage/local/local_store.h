// The drives of one machine, opened together: their tier, and the metadata that is mirrored on them.
#pragma once

#include "erasure/code.h"
#include "metadata/mirror/mirror.h"
#include "storage/local/local_drive.h"
#include "storage/local/local_site.h"
#include "storage/local/survey.h"
#include "storage/tier.h"

namespace cairn::storage {

class LocalStore {
 public:
  enum class Formatting { never, if_all_empty, always };

  struct Options {
    std::vector<std::filesystem::path> folders;
    std::optional<erasure::Code> code = {};  // unset: follows the number of drives
    placement::Domain survive = placement::Domain::drive;
    placement::Location location = {};
    Formatting formatting = Formatting::if_all_empty;
    bool salvage = false;
    IoMethod io_method = best_io_method();
    uint64_t metadata_cache_bytes = 32_MiB;
    size_t max_open_shards = 1024;
  };

  // Blocks its event loop at times, so call it before serving. A refusal leaves an existing store untouched.
  static Task<Result<std::unique_ptr<LocalStore>>> open(Options options, Metrics& metrics);

  StoreId id() const { return StoreId{roster_.label.store()}; }
  metadata::Mirror& metadata() { return *mirror_; }
  Tier& tier() { return *tier_; }

  // The folders of the drives that are present.
  std::vector<std::filesystem::path> folders() const;

  size_t drive_count() const { return roster_.label.members_size(); }

  // What the operator should know about the drives.
  const std::vector<std::string>& notes() const { return roster_.notes; }

  // Looks after the drives and the metadata's copies. Call it about once a second.
  Task<> tend();

 private:
  explicit LocalStore(const Options& options) : engines_(options.metadata_cache_bytes / 2) {}

  Result<void> take_roll(const Options& options);
  Result<void> open_drives(const Options& options, erasure::Code code, Metrics& metrics);
  Task<Result<void>> open_metadata(const Options& options);

  std::vector<Folder> folders_;
  Roster roster_;
  metadata::RocksEngines engines_;
  std::vector<std::unique_ptr<LocalSite>> sites_;
  std::vector<std::unique_ptr<LocalDrive>> drives_;
  std::unique_ptr<Tier> tier_;
  std::unique_ptr<metadata::Mirror> mirror_;
};

}  // namespace cairn::storage
