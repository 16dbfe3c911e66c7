// Recently read rows, absent ones too. Only the store's sole writer can keep one coherent. Safe on any thread.
#pragma once

#include <array>
#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <mutex>
#include <span>

#include "metadata/mirror/engine.h"

namespace cairn::metadata {

class RowCache {
 public:
  explicit RowCache(uint64_t capacity_bytes) : generation_bytes_(capacity_bytes / kShards / 2) {}

  std::optional<Row> find(std::string_view key);

  // Take a ticket, read the engine, then fill. A fill is dropped if a batch was published in between.
  uint64_t ticket() const { return phase_.load(); }
  void fill(std::string_view key, const Row& row, uint64_t ticket);

  // Calls `publish` at a moment when none of the changed keys is cached, so that readers see the batch whole.
  void publish_around(std::span<const Change> changes, const std::function<void()>& publish);

 private:
  static constexpr size_t kShards = 64;

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
    using is_avalanching = void;
  };
  using Rows = boost::unordered_flat_map<std::string, Row, Hash, std::equal_to<>>;

  // When `young` is full it takes the place of `old`. A row that is read meanwhile moves back.
  struct alignas(64) Shard {
    std::mutex mutex;
    Rows young;
    Rows old;
    uint64_t young_bytes = 0;
  };

  Shard& shard_of(std::string_view key);
  void add(Shard& shard, std::string_view key, const Row& row) const;

  uint64_t generation_bytes_;
  std::atomic<uint64_t> phase_ = 0;  // odd while a batch is being published
  std::array<Shard, kShards> shards_;
};

}  // namespace cairn::metadata
