#include "storage/upkeep/restore_hold.h"

#include <algorithm>

#include "metadata/backup.pb.h"
#include "storage/upkeep/segment_files.h"

namespace cairn::storage {
namespace {

using metadata::record::Restored;

std::string restored_key() { return make_key(metadata::Table::restored); }

}  // namespace

Task<Result<bool>> clean_up_is_held(metadata::Reader& store) {
  const auto restored = CAIRN_TRY(co_await metadata::load<Restored>(store, restored_key()));
  co_return restored.exists() && !restored->accepted();
}

Task<Result<void>> accept_restore(metadata::Store& store) {
  auto restored = CAIRN_TRY(co_await metadata::load<Restored>(store, restored_key()));
  if (!restored.exists()) co_return fail(Errc::invalid_request, "there is no restore to accept");
  restored->set_accepted(true);
  metadata::Batch batch;
  batch.require(restored_key(), restored.revision);
  batch.put(restored_key(), restored->SerializeAsString());
  CAIRN_TRY(co_await store.commit(std::move(batch)));
  co_return {};
}

Task<Result<void>> finish_restore(metadata::Store& store, const Tier& tier) {
  const auto restored = CAIRN_TRY(co_await metadata::load<Restored>(store, restored_key()));
  if (!restored->accepted()) co_return {};
  for (const auto view = tier.view(); const Tier::Member& member : view->members) {
    if (member.drive == nullptr) continue;
    for (const ShardId shard : CAIRN_TRY(co_await unexplained_shards(store, *member.drive))) {
      if (std::to_underlying(shard.segment) < restored->first_new_id()) CAIRN_TRY(co_await member.drive->remove(shard));
    }
  }
  metadata::Batch batch;
  batch.require(restored_key(), restored.revision);
  batch.erase(restored_key());
  CAIRN_TRY(co_await store.commit(std::move(batch)));
  co_return {};
}

// A record is made before its files and outlives them. So a file is unexplained if it is still there after its record
// was found not to name it.
Task<Result<std::vector<ShardId>>> unexplained_shards(metadata::Reader& store, Drive& drive) {
  std::vector<ShardId> unexplained;
  for (const ShardId shard : CAIRN_TRY(co_await drive.list())) {
    const auto segment = CAIRN_TRY(co_await metadata::load<record::Segment>(store, segment_key(shard.segment)));
    if (std::ranges::count(files_of(segment.record), std::pair(drive.id(), shard.index)) > 0) continue;
    if (!co_await drive.size_bytes(shard)) continue;
    const metadata::Row again = CAIRN_TRY(co_await store.get(segment_key(shard.segment)));
    if (again.revision == segment.revision) unexplained.push_back(shard);
  }
  co_return unexplained;
}

}  // namespace cairn::storage
