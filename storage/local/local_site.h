// A folder of this machine as a place for a copy of the metadata.
#pragma once

#include <mutex>

#include "base/async/thread_pool.h"
#include "metadata/rocks/rocks_engine.h"
#include "storage/local/label.h"

namespace cairn::storage {

class LocalSite final : public metadata::Site {
 public:
  // `label` is what the next generation's label will say, but for its membership.
  LocalSite(std::filesystem::path folder, record::Label label, metadata::RocksEngines& engines)
      : folder_(std::move(folder)), drive_{label.drive()}, label_(std::move(label)), engines_(engines) {}

  // May be called from any event loop.
  void set_label(record::Label label);

  // Makes `remove_copies_except` move copies aside instead.
  void keep_old_copies() { keeps_old_copies_ = true; }

  DriveId drive() const override { return drive_; }
  std::string name() const override { return folder_.string(); }
  Task<Result<std::shared_ptr<metadata::Engine>>> open_copy(uint64_t number, metadata::OpenMode mode) override;
  Task<Result<void>> remove_copies_except(std::optional<uint64_t> number) override;
  Task<Result<void>> write_label(const metadata::record::Membership& membership) override;

 private:
  Result<void> write_label_now(const record::Label& label);
  void discard(const std::filesystem::path& copy, std::error_code& error) const;

  std::filesystem::path folder_;
  DriveId drive_;
  std::mutex mutex_;
  record::Label label_;
  metadata::RocksEngines& engines_;
  bool labelled_ = false;
  bool keeps_old_copies_ = false;
  ThreadPool thread_{1};
};

}  // namespace cairn::storage
