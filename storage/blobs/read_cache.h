// Verified bytes of blobs, in memory. Blobs never change, so nothing here goes stale. Safe to use from any thread.
#pragma once

#include <array>
#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "base/buffer.h"
#include "storage/blobs/slab_arena.h"
#include "storage/segments/block.h"

namespace cairn::storage {

// A page gets in on its second recent miss, so one pass over a data set displaces nothing. Pages are appended to slabs,
// and the oldest slab leaves whole.
class ReadCache {
 public:
  // About 32 KiB. In a streamed blob, pages begin where blocks and stripes do.
  static constexpr uint64_t kPageBytes = 8 * kPayloadBytes;

  struct Key {
    BlobId blob;
    uint64_t page;

    bool operator==(const Key&) const = default;
    uint64_t hash() const { return mix_bits(mix_bits(std::to_underlying(blob)) + page); }
  };

  explicit ReadCache(uint64_t capacity_bytes);

  // An empty slice on a miss.
  Slice find(Key key);

  // Notes a miss, and says whether the page is worth inserting. While nothing has to leave for it, a blob of one page
  // is worth it at once: it saves a whole trip to a drive for little memory.
  bool note_miss(Key key, bool is_whole_blob);

  // May decline. `page` is whole: kPageBytes, or the end of its blob.
  void insert(Key key, ConstBytes page);

 private:
  struct Hash {
    using is_avalanching = void;
    size_t operator()(const Key& key) const { return key.hash(); }
  };

  struct alignas(64) Shard {
    std::mutex mutex;
    boost::unordered_flat_map<Key, Slice, Hash> pages;
  };

  struct FilledSlab {
    SlabArena::Slab memory;
    std::vector<Key> keys = {};
    size_t used_bytes = 0;
  };

  Shard& shard_of(Key key) { return shards_[(key.hash() >> 24) % shards_.size()]; }
  bool make_room(size_t bytes);
  void evict_oldest();

  SlabArena arena_;
  std::vector<std::atomic<uint32_t>> recent_misses_;  // fingerprints, each in the one place that its hash names
  std::atomic<bool> has_evicted_ = false;
  std::array<Shard, 64> shards_;
  std::mutex insert_mutex_;
  std::deque<FilledSlab> slabs_;  // oldest first
};

}  // namespace cairn::storage
