#include "storage/local/local_site.h"

#include "base/file.h"

namespace cairn::storage {

namespace fs = std::filesystem;

Task<Result<std::shared_ptr<metadata::Engine>>> LocalSite::open_copy(uint64_t number, metadata::OpenMode mode) {
  if (mode == metadata::OpenMode::create) {
    CAIRN_TRY(co_await thread_.run([this] { return ensure_folder(folder_ / kMetadataFolder); }));
  }
  co_return co_await engines_.open(folder_ / kMetadataFolder / std::to_string(number), mode);
}

Task<Result<void>> LocalSite::remove_copies_except(std::optional<uint64_t> number) {
  return thread_.run([this, number]() -> Result<void> {
    std::error_code error;
    for (fs::directory_iterator copy(folder_ / kMetadataFolder, error); !error && copy != fs::directory_iterator();) {
      if (!number || copy->path().filename() != std::to_string(*number)) discard(copy->path(), error);
      if (!error) copy.increment(error);
    }
    if (error) return fail_with_errno(error.value(), "cannot clear old metadata from " + name());
    return {};
  });
}

Task<Result<void>> LocalSite::write_label(const metadata::record::Membership& membership) {
  const std::scoped_lock lock(mutex_);
  record::Label label = label_;
  *label.mutable_membership() = membership;
  return thread_.run([this, label = std::move(label)] { return write_label_now(label); });
}

void LocalSite::set_label(record::Label label) {
  const std::scoped_lock lock(mutex_);
  label_ = std::move(label);
}

void LocalSite::discard(const fs::path& copy, std::error_code& error) const {
  if (keeps_old_copies_) {
    fs::rename(copy, folder_ / ("metadata-before-restore-" + copy.filename().string()), error);
  } else {
    fs::remove_all(copy, error);
  }
}

Result<void> LocalSite::write_label_now(const record::Label& label) {
  // A folder that was emptied or unmounted while in use must not pass for the drive that it was.
  if (labelled_) CAIRN_TRY_SYNC(read_label(folder_));
  CAIRN_TRY_SYNC(storage::write_label(folder_, label));
  labelled_ = true;
  CAIRN_TRY_SYNC(ensure_folder(folder_ / kShardsFolder));
  return ensure_folder(folder_ / kMetadataFolder);
}

}  // namespace cairn::storage
