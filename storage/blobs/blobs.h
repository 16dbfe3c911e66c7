// What one event loop needs in order to write and read blobs: see BlobWriter and BlobReader.
#pragma once

#include "storage/blobs/read_cache.h"
#include "storage/segments/extent_reader.h"
#include "storage/segments/packer.h"

namespace cairn::storage {

struct Blobs {
  // What all the event loops of a server have in common.
  struct Shared {
    metadata::Store& store;
    metadata::IdSource& ids;
    Segments& segments;
    ReadCache& cache;
    Metrics& metrics;
  };

  // Each kind of work has its own budget, so that none can starve another. `memory_bytes` is their sum.
  Blobs(const Shared& all, uint64_t memory_bytes)
      : shared(all),
        upload_budget(memory_bytes / 8 * 3),
        stripe_budget(memory_bytes / 8),
        read_budget(memory_bytes / 8 * 3),
        extents(all.segments, all.metrics, memory_bytes / 8),
        packer(all.segments, stripe_budget, /*use_reserve=*/false),
        cache_hit_bytes(all.metrics.counter("cairn_cache_hit_bytes_total", "Bytes that reads found in memory")),
        cache_miss_bytes(all.metrics.counter("cairn_cache_miss_bytes_total", "Bytes that reads took from drives")) {}

  Shared shared;
  Budget upload_budget;  // bytes as they arrive
  Budget stripe_budget;  // the same bytes coded, on their way to the drives
  Budget read_budget;
  ExtentReader extents;
  Packer packer;
  prometheus::Counter& cache_hit_bytes;
  prometheus::Counter& cache_miss_bytes;
};

}  // namespace cairn::storage
