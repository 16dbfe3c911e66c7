// The variants of MD5 that md5_compress chooses among, so that tests and benchmarks can reach each. For any thread.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/digest/cpu_features.h"
#include "base/digest/md5.h"

namespace cairn {

struct Md5Kernel {
  std::string_view name;
  CpuFeature needs;
  size_t max_lanes;  // fewer take just as long
  void (*compress)(std::span<const HashLane> lanes, size_t blocks);
};

// Every kernel in this build. The first that has enough lanes and that the CPU can run is the fastest.
std::span<const Md5Kernel> md5_kernels();

}  // namespace cairn
