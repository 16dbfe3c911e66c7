// MD5's compression function (RFC 1321), written once for any word type. Only md5_kernels.cpp includes it.
#pragma once

#include "base/digest/vector_lanes.h"

namespace cairn::md5_rounds {

using vector_lanes::Block;
using vector_lanes::kBlockWords;
using vector_lanes::pin;

inline constexpr size_t kSteps = 64;

// floor(2^32 * |sin(step + 1)|).
inline constexpr std::array<uint32_t, kSteps> kSines = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};

inline constexpr std::array<std::array<int, 4>, 4> kRotations = {
    {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}}};

constexpr size_t message_index(size_t step) {
  const std::array by_round = {step, 5 * step + 1, 3 * step + 5, 7 * step};
  return by_round[step / 16] % kBlockWords;
}

template <class Word>
using State = std::array<Word, 4>;

// `b` comes from the step before, so the speed of a stream is the number of operations between `b` and the new `a`.
// Whatever does not need `b` is done first, which leaves five in the first and last rounds and four in the others.
template <size_t Step, class Word>
[[gnu::always_inline]] inline void step(State<Word>& state, const Block<Word>& block) {
  constexpr size_t kRound = Step / 16;
  constexpr int kRotation = kRotations[kRound][Step % 4];
  Word& a = state[(kSteps - Step) % 4];
  const Word& b = state[(kSteps - Step + 1) % 4];
  const Word& c = state[(kSteps - Step + 2) % 4];
  const Word& d = state[(kSteps - Step + 3) % 4];

  a += block[message_index(Step)] + kSines[Step];
  if constexpr (kRound == 1) a += c & ~d;  // G is an OR of two halves that share no bit, so each is added by itself
  pin(a);
  if constexpr (kRound == 0) a += (b & (c ^ d)) ^ d;
  if constexpr (kRound == 1) a += b & d;
  if constexpr (kRound == 2) a += b ^ (c ^ d);
  if constexpr (kRound == 3) a += (b | ~d) ^ c;
  a = ((a << kRotation) | (a >> (32 - kRotation))) + b;
}

template <size_t Step = 0, class Word, size_t Ways>
[[gnu::always_inline]] inline void steps(std::array<State<Word>, Ways>& states,
                                         const std::array<Block<Word>, Ways>& blocks) {
#pragma unroll
  for (size_t way = 0; way < Ways; ++way) step<Step>(states[way], blocks[way]);
  if constexpr (Step + 1 < kSteps) steps<Step + 1>(states, blocks);
}

struct Rounds {
  static constexpr size_t kStateWords = 4;

  [[gnu::always_inline]] static void run(auto& states, const auto& blocks) { steps(states, blocks); }
};

}  // namespace cairn::md5_rounds
