#include "base/digest/md5.h"

#include <algorithm>

#include "base/check.h"
#include "base/digest/md5_kernels.h"

namespace cairn {

void md5_compress(std::span<const HashLane> lanes, size_t blocks) {
  CAIRN_CHECK(!lanes.empty() && lanes.size() <= kMaxHashLanes);
  const auto fits = [&](const Md5Kernel& kernel) { return lanes.size() <= kernel.max_lanes && cpu_has(kernel.needs); };
  std::ranges::find_if(md5_kernels(), fits)->compress(lanes, blocks);
}

std::string md5(ConstBytes bytes) {
  const size_t whole_bytes = round_down(bytes.size(), kHashBlockBytes);
  HashState state = kMd5.initial;
  kMd5.compress_alone(state, bytes.first(whole_bytes));
  return kMd5.finish(state, bytes.subspan(whole_bytes), bytes.size());
}

}  // namespace cairn
