// Three real folders, on which a mirror keeps its copies in RocksDB.
#pragma once

#include <deque>
#include <functional>

#include "base/bytes.h"
#include "metadata/mirror/mirror.h"
#include "storage/local/local_site.h"
#include "tests/support/temporary_folder.h"

namespace cairn::metadata {

class RocksSites {
 public:
  static constexpr size_t kCount = 3;

  RocksSites() : engines_(kBlockCacheBytes) {}
  explicit RocksSites(const std::shared_ptr<rocksdb::FileSystem>& files) : engines_(kBlockCacheBytes, files) {}

  std::filesystem::path folder(size_t index) const { return root_.path() / std::to_string(index); }

  // Any mirror that was opened before must be gone. The mirror uses what `wrap` makes of each site.
  Task<Result<std::unique_ptr<Mirror>>> open_mirror(const std::function<Site&(Site&)>& wrap = std::identity()) {
    sites_.clear();
    std::vector<Site*> sites;
    std::vector<record::Membership> labels;
    for (size_t i = 0; i < kCount; ++i) {
      std::filesystem::create_directories(folder(i) / storage::kMetadataFolder);
      storage::record::Label label = storage::read_label(folder(i)).value_or(storage::record::Label());
      label.set_drive(i + 1);
      labels.push_back(label.membership());
      sites.push_back(&wrap(sites_.emplace_back(folder(i), label, engines_)));
    }
    return Mirror::open(std::move(sites), std::move(labels), {.shape = {.drives = kCount, .losses = kCount - 1}});
  }

 private:
  static constexpr uint64_t kBlockCacheBytes = 8_MiB;

  test::TemporaryFolder root_;
  RocksEngines engines_;
  std::deque<storage::LocalSite> sites_;
};

}  // namespace cairn::metadata
