// After a restore the metadata may be behind the drives: what looks like garbage may be all that is left of newer
// writes. So nothing is freed until the operator accepts the restored metadata.
#pragma once

#include "metadata/store.h"
#include "storage/tier.h"

namespace cairn::storage {

Task<Result<bool>> clean_up_is_held(metadata::Reader& store);

// Errc::invalid_request if nothing is held.
Task<Result<void>> accept_restore(metadata::Store& store);

// Once a restore has been accepted, removes the shards that it does not know, and ends the hold.
Task<Result<void>> finish_restore(metadata::Store& store, const Tier& tier);

// The shards on `drive` that no segment's record accounts for.
Task<Result<std::vector<ShardId>>> unexplained_shards(metadata::Reader& store, Drive& drive);

}  // namespace cairn::storage
