// The variants of CRC-64/NVME that crc64nvme chooses among, so that tests and benchmarks can reach each. ISA-L 2.30
// lacks this CRC. For any thread.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/digest/cpu_features.h"

namespace cairn {

struct Crc64Kernel {
  std::string_view name;
  CpuFeature needs;
  uint64_t (*update)(uint64_t remainder, ConstBytes bytes);  // a remainder is a CRC with every bit inverted
};

// Every kernel in this build, fastest first.
std::span<const Crc64Kernel> crc64_kernels();

}  // namespace cairn
