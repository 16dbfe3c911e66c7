#include "base/digest/block_hash.h"

#include <algorithm>

#include "base/check.h"

namespace cairn {

void BlockHash::compress_alone(HashState& state, ConstBytes blocks) const {
  const HashLane lane{&state, blocks.data()};
  compress({&lane, 1}, blocks.size() / kHashBlockBytes);
}

std::string BlockHash::finish(HashState state, ConstBytes tail, uint64_t total_bytes) const {
  CAIRN_CHECK(tail.size() == total_bytes % kHashBlockBytes);
  const auto ordered = [this](auto number) {
    return byte_order == std::endian::native ? number : std::byteswap(number);
  };
  const uint64_t total_bits = ordered(total_bytes * 8);
  const size_t padded_bytes = round_up(tail.size() + 1 + sizeof total_bits, kHashBlockBytes);

  std::array<uint8_t, 2 * kHashBlockBytes> padded{};
  std::ranges::copy(tail, padded.begin());
  padded[tail.size()] = 0x80;
  std::memcpy(&padded[padded_bytes - sizeof total_bits], &total_bits, sizeof total_bits);

  compress_alone(state, {padded.data(), padded_bytes});
  std::ranges::transform(state, state.begin(), ordered);
  return {reinterpret_cast<const char*>(state.data()), words * sizeof(uint32_t)};
}

}  // namespace cairn
