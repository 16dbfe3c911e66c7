#include "base/digest/md5.h"

#include <algorithm>
#include <cstring>

#include "base/check.h"
#include "base/digest/md5_kernels.h"

namespace cairn {
namespace {

// `bytes` must be whole blocks.
void compress_alone(Md5State& state, ConstBytes bytes) {
  const Md5Lane lane{&state, bytes.data()};
  md5_compress({&lane, 1}, bytes.size() / kMd5BlockBytes);
}

}  // namespace

void md5_compress(std::span<const Md5Lane> lanes, size_t blocks) {
  CAIRN_CHECK(!lanes.empty() && lanes.size() <= kMd5MaxLanes);
  const auto fits = [&](const Md5Kernel& kernel) { return lanes.size() <= kernel.max_lanes && cpu_has(kernel.needs); };
  std::ranges::find_if(md5_kernels(), fits)->compress(lanes, blocks);
}

std::string md5_finish(Md5State state, ConstBytes tail, uint64_t total_bytes) {
  CAIRN_CHECK(tail.size() == total_bytes % kMd5BlockBytes);
  const uint64_t total_bits = total_bytes * 8;
  const size_t padded_bytes = round_up(tail.size() + 1 + sizeof total_bits, kMd5BlockBytes);

  std::array<uint8_t, 2 * kMd5BlockBytes> padded{};
  std::ranges::copy(tail, padded.begin());
  padded[tail.size()] = 0x80;
  std::memcpy(&padded[padded_bytes - sizeof total_bits], &total_bits, sizeof total_bits);

  compress_alone(state, {padded.data(), padded_bytes});
  return {reinterpret_cast<const char*>(state.words.data()), sizeof state.words};
}

std::string md5(ConstBytes bytes) {
  const size_t whole_bytes = round_down(bytes.size(), kMd5BlockBytes);
  Md5State state;
  compress_alone(state, bytes.first(whole_bytes));
  return md5_finish(state, bytes.subspan(whole_bytes), bytes.size());
}

}  // namespace cairn
