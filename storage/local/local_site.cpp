#include "storage/local/local_site.h"

#include "base/file.h"

namespace cairn::storage {

namespace fs = std::filesystem;

Task<Result<std::shared_ptr<metadata::Engine>>> LocalSite::open_copy(uint64_t number, metadata::OpenMode mode) {
  return engines_.open(folder_ / kMetadataFolder / std::to_string(number), mode);
}

Task<Result<void>> LocalSite::remove_copies_except(std::optional<uint64_t> number) {
  return thread_.run([this, number]() -> Result<void> {
    std::error_code error;
    for (fs::directory_iterator copy(folder_ / kMetadataFolder, error); !error && copy != fs::directory_iterator();) {
      if (!number || copy->path().filename() != std::to_string(*number)) fs::remove_all(copy->path(), error);
      if (!error) copy.increment(error);
    }
    if (error) return fail_with_errno(error.value(), "cannot clear old metadata from " + name());
    return {};
  });
}

Task<Result<void>> LocalSite::write_label(const metadata::record::Membership& membership) {
  *label_.mutable_membership() = membership;
  return thread_.run([this] { return write_label_now(); });
}

Result<void> LocalSite::write_label_now() {
  // A folder that was emptied or unmounted while in use must not pass for the drive that it was.
  if (labelled_) CAIRN_TRY_SYNC(read_label(folder_));
  CAIRN_TRY_SYNC(storage::write_label(folder_, label_));
  labelled_ = true;
  CAIRN_TRY_SYNC(ensure_folder(folder_ / kShardsFolder));
  return ensure_folder(folder_ / kMetadataFolder);
}

}  // namespace cairn::storage
