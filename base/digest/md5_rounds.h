// MD5's compression function (RFC 1321), written once for any word type. Only md5_kernels.cpp includes it.
//
// A Word is uint32_t or a vector of them, with one stream in each element. `Ways` Words are worked on in turn, so that
// one's instructions fill the cycles in which another waits for a result. Everything here is inlined into its caller
// and takes on the caller's instruction set; Words go by reference because passing a vector depends on that set.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "base/digest/md5.h"

namespace cairn::md5_rounds {

using Vector4 [[gnu::vector_size(16)]] = uint32_t;
using Vector8 [[gnu::vector_size(32)]] = uint32_t;
using Vector16 [[gnu::vector_size(64)]] = uint32_t;

inline constexpr size_t kWordBytes = 4;
inline constexpr size_t kBlockWords = kMd5BlockBytes / kWordBytes;

// The streams in one Word.
template <class Word>
inline constexpr size_t kWidth = sizeof(Word) / kWordBytes;

inline constexpr size_t kSteps = 64;

// Sixteen streams from DRAM outrun the hardware's prefetcher.
inline constexpr size_t kPrefetchBytes = 4 * kMd5BlockBytes;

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

// Makes the compiler compute `word` as written. Left alone it reorders sums and puts more of them on the critical path.
inline void pin(uint32_t& word) { asm("" : "+r"(word)); }
#ifdef __x86_64__
inline void pin(Vector4& word) { asm("" : "+x"(word)); }
[[gnu::target("avx2")]] inline void pin(Vector8& word) { asm("" : "+x"(word)); }
[[gnu::target("avx512f")]] inline void pin(Vector16& word) { asm("" : "+v"(word)); }
#else
inline void pin(Vector4& word) { asm("" : "+w"(word)); }
#endif

template <class Word>
using State = std::array<Word, 4>;

template <class Word>
using Block = std::array<Word, kBlockWords>;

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

// Pinned, or the compiler would move scalars into a vector and back to add them.
template <class Word>
[[gnu::always_inline]] inline void add(State<Word>& state, const State<Word>& other) {
#pragma unroll
  for (size_t i = 0; i < state.size(); ++i) pin(state[i] += other[i]);
}

// Exchanges the odd runs of `Run` elements in `upper` with the even runs in `lower`.
template <size_t Run, class Word, size_t... Index>
[[gnu::always_inline]] inline void exchange_runs(Word& upper, Word& lower, std::index_sequence<Index...> /*elements*/) {
  const Word old = upper;
  upper = __builtin_shufflevector(old, lower, (Index & Run ? kWidth<Word> + Index - Run : Index)...);
  lower = __builtin_shufflevector(old, lower, (Index & Run ? kWidth<Word> + Index : Index + Run)...);
}

// Transposes each square of kWidth rows, in registers.
template <class Word, size_t Run = kWidth<Word> / 2>
[[gnu::always_inline]] inline void transpose(Block<Word>& rows) {
  if constexpr (Run > 0) {
#pragma unroll
    for (size_t row = 0; row < kBlockWords; ++row) {
      if ((row & Run) == 0) exchange_runs<Run>(rows[row], rows[row + Run], std::make_index_sequence<kWidth<Word>>());
    }
    transpose<Word, Run / 2>(rows);
  }
}

// Leaves word i of stream j's block in element j of block[i].
template <class Word>
[[gnu::always_inline]] inline void load(Block<Word>& block, const uint8_t* const* streams, size_t offset_bytes) {
#pragma unroll
  for (size_t row = 0; row < kBlockWords; ++row) {
    const uint8_t* bytes = streams[row % kWidth<Word>] + offset_bytes;
    if (row < kWidth<Word>) __builtin_prefetch(bytes + kPrefetchBytes);
    std::memcpy(&block[row], bytes + row / kWidth<Word> * sizeof(Word), sizeof(Word));
  }
  transpose(block);
}

// Takes up to kWidth * Ways lanes. Spare elements repeat the last lane, and their results are dropped.
template <class Word, size_t Ways>
[[gnu::always_inline]] inline void compress(std::span<const Md5Lane> lanes, size_t blocks) {
  constexpr size_t kLanes = kWidth<Word> * Ways;
  std::array<const uint8_t*, kLanes> streams;
  std::array<State<std::array<uint32_t, kWidth<Word>>>, Ways> elements;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const Md5Lane& source = lanes[std::min(lane, lanes.size() - 1)];
    streams[lane] = source.data;
    for (size_t i = 0; i < 4; ++i) elements[lane / kWidth<Word>][i][lane % kWidth<Word>] = source.state->words[i];
  }
  std::array<State<Word>, Ways> states;
  std::memcpy(&states, &elements, sizeof states);

  for (size_t offset_bytes = 0; offset_bytes < blocks * kMd5BlockBytes; offset_bytes += kMd5BlockBytes) {
    std::array<Block<Word>, Ways> message;
#pragma unroll
    for (size_t way = 0; way < Ways; ++way) load(message[way], &streams[way * kWidth<Word>], offset_bytes);
    const auto before = states;
    steps(states, message);
#pragma unroll
    for (size_t way = 0; way < Ways; ++way) add(states[way], before[way]);
  }

  std::memcpy(&elements, &states, sizeof states);
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    for (size_t i = 0; i < 4; ++i) lanes[lane].state->words[i] = elements[lane / kWidth<Word>][i][lane % kWidth<Word>];
  }
}

}  // namespace cairn::md5_rounds
