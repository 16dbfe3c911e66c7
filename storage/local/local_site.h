// A folder of this machine as a place for a copy of the metadata.
#pragma once

#include "base/async/thread_pool.h"
#include "metadata/rocks/rocks_engine.h"
#include "storage/local/label.h"

namespace cairn::storage {

class LocalSite final : public metadata::Site {
 public:
  // `label` is what the next generation's label will say, but for its membership.
  LocalSite(std::filesystem::path folder, record::Label label, metadata::RocksEngines& engines)
      : folder_(std::move(folder)), label_(std::move(label)), engines_(engines) {}

  DriveId drive() const override { return DriveId{label_.drive()}; }
  std::string name() const override { return folder_.string(); }
  Task<Result<std::shared_ptr<metadata::Engine>>> open_copy(uint64_t number, metadata::OpenMode mode) override;
  Task<Result<void>> remove_copies_except(std::optional<uint64_t> number) override;
  Task<Result<void>> write_label(const metadata::record::Membership& membership) override;

 private:
  Result<void> write_label_now();

  std::filesystem::path folder_;
  record::Label label_;
  metadata::RocksEngines& engines_;
  bool labelled_ = false;
  ThreadPool thread_{1};
};

}  // namespace cairn::storage
