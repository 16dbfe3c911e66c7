// The drives of one machine, opened together: their tier, and the metadata that is mirrored on them.
#pragma once

#include "erasure/code.h"
#include "metadata/mirror/mirror.h"
#include "storage/local/local_drive.h"
#include "storage/local/local_site.h"
#include "storage/local/opening.h"
#include "storage/tier.h"

namespace cairn::storage {

// Used from the event loop that opened it. Its tier and its metadata may be used from any.
class LocalStore {
 public:
  struct Options {
    std::vector<std::filesystem::path> folders;
    std::optional<erasure::Code> code = {};  // unset: follows the number of drives
    placement::Domain survive = placement::Domain::drive;
    placement::Location location = {};
    Purpose purpose = Purpose::serve_or_format;
    IoMethod io_method = best_io_method();
    uint64_t metadata_cache_bytes = 32_MiB;
    size_t max_open_shards = 1024;
  };

  // These two block their event loop at times, so call them before serving. A refusal leaves a store untouched.
  static Task<Result<std::unique_ptr<LocalStore>>> open(Options options, Metrics& metrics);
  static Task<Result<void>> restore(Options options, std::filesystem::path backup);

  StoreId id() const { return StoreId{roster_.label.store()}; }
  metadata::Mirror& metadata() { return *mirror_; }
  Tier& tier() { return *tier_; }
  const Roster& roster() const { return roster_; }

  // The folders of the drives that are present.
  std::vector<std::filesystem::path> folders() const;

  // Null if the server has no folder there. Valid until the caller next awaits.
  const Folder* folder_at(const std::filesystem::path& path) const;

  // Notices drives that have gone, come back or been emptied. Returns whether one that holds shards has come back, and
  // so should be scrubbed. Call it about once a second.
  Task<Result<bool>> tend();

  Task<Result<void>> add_drive(std::filesystem::path path);

  // `name` is a path, or an id in hexadecimal. New segments avoid the drive at once; repair empties it.
  Task<Result<DriveId>> begin_draining(std::string name);

  // Takes a drive that holds no shard and no metadata any more out of the store.
  Task<Result<void>> finish_draining(DriveId drive);

  // Stops counting a missing drive that holds no shard any more against the losses that the store survives, if enough
  // others are present for the whole code. It is used again if it comes back.
  Task<Result<void>> write_off(DriveId drive);

  // Call it once a drive that had left the store holds only shards that the metadata names.
  Task<Result<void>> note_cleared(DriveId drive);

  // Records the metadata's position in the labels, so that a copy that is put back from before it is refused.
  Task<Result<void>> record_position();

 private:
  // Kept for as long as the store is open, as reads under way may refer to a drive that has gone.
  struct Attachment {
    std::unique_ptr<LocalDrive> drive;
    std::unique_ptr<LocalSite> site;
  };
  using Turn = std::shared_ptr<const void>;

  LocalStore(Options options, Opening opening, Metrics& metrics);

  Task<Turn> take_turn();
  void attach_present();
  Attachment& attachment_of(const Roster::Present& drive);
  metadata::MirrorLayout mirror_layout();
  std::vector<Tier::Member> tier_members();
  Task<bool> look_at_folders();
  Task<> revise();
  Task<Result<void>> apply_roster();
  Task<> refresh_drives();

  Options options_;
  Metrics& metrics_;
  std::vector<Folder> folders_;
  Roster roster_;
  metadata::RocksEngines engines_;
  std::map<std::pair<DriveId, std::filesystem::path>, Attachment> attachments_;
  std::unique_ptr<Tier> tier_;
  std::unique_ptr<metadata::Mirror> mirror_;
  Instant next_recording_;
  bool turn_is_taken_ = false;
  bool is_applied_ = true;
  ThreadPool thread_{1};
};

}  // namespace cairn::storage
