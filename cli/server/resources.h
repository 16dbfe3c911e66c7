// How the server divides this machine's cores, memory and descriptors.
#pragma once

#include "config/settings.h"

namespace cairn::cli {

struct Machine {
  // What this process may use, within its container's limits. Raises the limit on descriptors as far as it goes.
  static Machine of_this_process();

  size_t cores;
  uint64_t memory_bytes;
  size_t descriptors;
};

struct Resources {
  static Resources divide(const Machine& machine, const config::Settings& settings);

  size_t event_loops;
  uint64_t buffer_bytes_per_loop;
  uint64_t read_cache_bytes;
  uint64_t metadata_cache_bytes;
  size_t connections;
  size_t open_shards;
};

}  // namespace cairn::cli
