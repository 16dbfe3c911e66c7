// Runs a block hash's rounds over several streams at once, for any word type. Only the kernels include it.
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

#include "base/digest/block_hash.h"

namespace cairn::vector_lanes {

using Vector4 [[gnu::vector_size(16)]] = uint32_t;
using Vector8 [[gnu::vector_size(32)]] = uint32_t;
using Vector16 [[gnu::vector_size(64)]] = uint32_t;

inline constexpr size_t kWordBytes = 4;
inline constexpr size_t kBlockWords = kHashBlockBytes / kWordBytes;

// The streams in one Word.
template <class Word>
inline constexpr size_t kWidth = sizeof(Word) / kWordBytes;

// Sixteen streams from DRAM outrun the hardware's prefetcher.
inline constexpr size_t kPrefetchBytes = 4 * kHashBlockBytes;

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
using Block = std::array<Word, kBlockWords>;

// Pinned, or the compiler would move scalars into a vector and back to add them.
template <class State>
[[gnu::always_inline]] inline void add(State& state, const State& other) {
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
template <class Rounds, class Word, size_t Ways>
[[gnu::always_inline]] inline void compress(std::span<const HashLane> lanes, size_t blocks) {
  constexpr size_t kWords = Rounds::kStateWords;
  constexpr size_t kLanes = kWidth<Word> * Ways;
  std::array<const uint8_t*, kLanes> streams;
  std::array<std::array<std::array<uint32_t, kWidth<Word>>, kWords>, Ways> elements;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const HashLane& source = lanes[std::min(lane, lanes.size() - 1)];
    streams[lane] = source.data;
    for (size_t i = 0; i < kWords; ++i) elements[lane / kWidth<Word>][i][lane % kWidth<Word>] = (*source.state)[i];
  }
  std::array<std::array<Word, kWords>, Ways> states;
  std::memcpy(&states, &elements, sizeof states);

  for (size_t offset_bytes = 0; offset_bytes < blocks * kHashBlockBytes; offset_bytes += kHashBlockBytes) {
    std::array<Block<Word>, Ways> message;
#pragma unroll
    for (size_t way = 0; way < Ways; ++way) load(message[way], &streams[way * kWidth<Word>], offset_bytes);
    const auto before = states;
    Rounds::run(states, message);
#pragma unroll
    for (size_t way = 0; way < Ways; ++way) add(states[way], before[way]);
  }

  std::memcpy(&elements, &states, sizeof states);
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    for (size_t i = 0; i < kWords; ++i) (*lanes[lane].state)[i] = elements[lane / kWidth<Word>][i][lane % kWidth<Word>];
  }
}

}  // namespace cairn::vector_lanes
