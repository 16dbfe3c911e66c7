#include "base/digest/sha256_lanes.h"

#include <openssl/sha.h>

#include "base/digest/cpu_features.h"
#include "base/digest/vector_lanes.h"

namespace cairn {
namespace {

void compress_in_openssl(const HashLane& lane, size_t blocks) {
  SHA256_CTX context;
  SHA256_Init(&context);
  std::ranges::copy(*lane.state, context.h);
  SHA256_Update(&context, lane.data, blocks * kHashBlockBytes);
  std::ranges::copy(context.h, lane.state->begin());
}

#ifdef __x86_64__

using vector_lanes::Block;
using Word = vector_lanes::Vector16;

// Measured on Zen 5, whose SHA instructions hash this many streams one by one in the time of one pass over the vectors.
constexpr size_t kLeastVectorLanes = 5;

// The first 32 bits of the fractions of the cube roots of the first 64 primes.
constexpr std::array<uint32_t, 64> kRoots = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

// The compression function of FIPS 180-4, with its names.
struct Sha256Rounds {
  static constexpr size_t kStateWords = 8;
  using State = std::array<Word, kStateWords>;

  // Adds `word` rotated by each of the first two counts, and rotated or shifted by the third, combined by XOR.
  template <int First, int Second, int Third, bool RotatesThird>
  [[gnu::always_inline]] static void add_sigma(Word& sum, const Word& word) {
    Word third = word >> Third;
    if constexpr (RotatesThird) third |= word << (32 - Third);
    sum += (word >> First | word << (32 - First)) ^ (word >> Second | word << (32 - Second)) ^ third;
  }

  // The words change roles from step to step instead of moving.
  template <size_t Step = 0>
  [[gnu::always_inline]] static void steps(State& state, Block<Word>& schedule) {
    Word& w = schedule[Step % 16];
    if constexpr (Step < 16) {
      w = w << 24 | (w & 0xff00) << 8 | (w >> 8 & 0xff00) | w >> 24;
    } else {
      w += schedule[(Step - 7) % 16];
      add_sigma<7, 18, 3, false>(w, schedule[(Step - 15) % 16]);
      add_sigma<17, 19, 10, false>(w, schedule[(Step - 2) % 16]);
    }
    constexpr size_t kA = kRoots.size() - Step;
    const Word& a = state[kA % 8];
    const Word& b = state[(kA + 1) % 8];
    const Word& c = state[(kA + 2) % 8];
    Word& d = state[(kA + 3) % 8];
    const Word& e = state[(kA + 4) % 8];
    const Word& f = state[(kA + 5) % 8];
    const Word& g = state[(kA + 6) % 8];
    Word& h = state[(kA + 7) % 8];

    h += w + kRoots[Step] + ((e & f) ^ (~e & g));
    add_sigma<6, 11, 25, true>(h, e);
    d += h;
    h += (a & b) ^ (a & c) ^ (b & c);
    add_sigma<2, 13, 22, true>(h, a);
    if constexpr (Step + 1 < kRoots.size()) steps<Step + 1>(state, schedule);
  }

  [[gnu::always_inline]] static void run(std::array<State, 1>& states, std::array<Block<Word>, 1>& blocks) {
    steps(states[0], blocks[0]);
  }
};

[[gnu::target("avx512f,avx512bw"), clang::min_vector_width(512)]] void compress_in_vectors(
    std::span<const HashLane> lanes, size_t blocks) {
  vector_lanes::compress<Sha256Rounds, Word, 1>(lanes, blocks);
}

#endif

}  // namespace

bool sha256_has_vector_lanes() { return cpu_has(CpuFeature::avx512); }

void sha256_compress(std::span<const HashLane> lanes, size_t blocks) {
#ifdef __x86_64__
  if (lanes.size() >= kLeastVectorLanes && sha256_has_vector_lanes()) return compress_in_vectors(lanes, blocks);
#endif
  for (const HashLane& lane : lanes) compress_in_openssl(lane, blocks);
}

}  // namespace cairn
