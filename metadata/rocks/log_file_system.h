// The file system that RocksDB is given: the usual one, but with write-ahead logs that are cheap to flush.
#pragma once

#include <rocksdb/file_system.h>

#include <memory>

namespace cairn::metadata {

// A log is written with direct, synchronous I/O into space that was zeroed ahead of it, so that a flush is one write
// to the device. RocksDB's reader takes the zeros for unused space. Nothing reaches a log before it is synced.
std::shared_ptr<rocksdb::FileSystem> with_prezeroed_logs(const std::shared_ptr<rocksdb::FileSystem>& base);

}  // namespace cairn::metadata
