#include "tests/support/random.h"

#include "base/check.h"

namespace cairn::test {
namespace {

constexpr size_t kMaxCountBytes = 12_MiB;
constexpr size_t kStarts = 4_MiB;

std::string make_noise() {
  std::string noise;
  noise.reserve(kStarts + kMaxCountBytes);
  for (Random random(0); noise.size() < kStarts + kMaxCountBytes;) append_big_endian(noise, random.next());
  return noise;
}

}  // namespace

std::string_view Random::bytes(size_t count) {
  static const std::string noise = make_noise();
  CAIRN_CHECK(count <= kMaxCountBytes);
  return std::string_view(noise).substr(below(kStarts), count);
}

}  // namespace cairn::test
