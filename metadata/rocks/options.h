// How RocksDB is set up for one copy.
#pragma once

#include <rocksdb/cache.h>
#include <rocksdb/options.h>

namespace cairn::metadata {

// Its merge operator adds big-endian 64-bit numbers.
rocksdb::Options rocks_options(rocksdb::Env& env, const std::shared_ptr<rocksdb::Cache>& block_cache);

}  // namespace cairn::metadata
