// Choices that follow from a seed, and are the same with every compiler and library.
#pragma once

#include <iterator>
#include <string_view>

#include "base/bytes.h"
#include "base/time.h"

namespace cairn::test {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(mix_bits(seed)) {}

  uint64_t next() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }
  uint64_t below(uint64_t limit) { return next() % limit; }
  uint64_t between(uint64_t least, uint64_t most) { return least + below(most - least + 1); }
  bool chance(double probability) { return static_cast<double>(next() >> 11) < probability * 0x1p53; }
  Duration up_to(Duration longest) { return Duration(between(0, longest.count())); }

  template <class Choices>
  auto& pick(Choices& choices) {
    return *std::next(std::begin(choices), static_cast<ptrdiff_t>(below(std::size(choices))));
  }

  // Up to 12 MiB of noise that lasts as long as the program, at no cost.
  std::string_view bytes(size_t count);

 private:
  uint64_t state_;
};

}  // namespace cairn::test
