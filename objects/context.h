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

}  // namespace cairn::objects
