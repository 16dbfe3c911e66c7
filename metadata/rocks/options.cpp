#include "metadata/rocks/options.h"

#include <rocksdb/filter_policy.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/table_properties_collectors.h>

#include "base/bytes.h"

namespace cairn::metadata {
namespace {

class Addition final : public rocksdb::AssociativeMergeOperator {
 public:
  const char* Name() const override { return "CairnAddition"; }

  bool Merge(const rocksdb::Slice& /*key*/, const rocksdb::Slice* sum, const rocksdb::Slice& addend,
             std::string* result, rocksdb::Logger* /*logger*/) const override {
    const uint64_t before = sum != nullptr ? load_big_endian<uint64_t>(sum->ToStringView()) : 0;
    *result = big_endian(before + load_big_endian<uint64_t>(addend.ToStringView()));
    return true;
  }
};

rocksdb::BlockBasedTableOptions table_options(const std::shared_ptr<rocksdb::Cache>& block_cache) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = block_cache;
  table.block_size = 16_KiB;
  table.checksum = rocksdb::kXXH3;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  // Indexes and filters grow with the store, so they too must stay within the cache.
  table.cache_index_and_filter_blocks = true;
  table.pin_l0_filter_and_index_blocks_in_cache = true;
  return table;
}

}  // namespace

rocksdb::Options rocks_options(rocksdb::Env& env, const std::shared_ptr<rocksdb::Cache>& block_cache) {
  rocksdb::Options options;
  options.env = &env;
  options.merge_operator = std::make_shared<Addition>();
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table_options(block_cache)));

  // The mirror finds a shortened log by comparing copies, and replaces a copy after its first error.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  options.max_bgerror_resume_count = 0;

  options.write_buffer_size = 16_MiB;
  options.allow_concurrent_memtable_write = false;
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  options.level_compaction_dynamic_level_bytes = true;
  options.compression = rocksdb::kNoCompression;
  options.max_open_files = 512;

  // Scans must not wade through what a mass delete leaves: compact a file that is half deletions anywhere.
  constexpr size_t kWindowRows = 8192;
  options.table_properties_collector_factories.push_back(
      rocksdb::NewCompactOnDeletionCollectorFactory(kWindowRows, kWindowRows / 2));

  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  options.max_log_file_size = 1_MiB;
  options.stats_dump_period_sec = 0;
  options.allow_fallocate = false;
  return options;
}

}  // namespace cairn::metadata
