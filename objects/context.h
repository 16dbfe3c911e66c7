// What the operations on buckets, objects and uploads work with. One for each event loop.
#pragma once

#include "base/digest/hash_pool.h"
#include "storage/blobs/blobs.h"

namespace cairn::objects {

struct Context {
  metadata::Store& store;
  metadata::IdSource& ids;
  storage::Blobs& blobs;
  HashPools& hashes;
};

// Errc::no_space if the drives are full. Even what takes only metadata must not eat the reserve that deletes need.
inline Task<Result<void>> check_room(Context& context) {
  return context.blobs.shared.segments.tier().check_room(/*use_reserve=*/false);
}

}  // namespace cairn::objects
