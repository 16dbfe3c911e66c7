#include "base/digest/crc64_kernels.h"

#ifdef __x86_64__
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

#include <array>
#include <cstring>

#include "base/digest/crc_field.h"

namespace cairn {
namespace {

// kTables[i][byte] is the remainder of `byte` followed by i zero bytes.
constexpr auto kTables = [] {
  std::array<std::array<uint64_t, 256>, 8> tables{};
  for (size_t i = 0; i < tables.size(); ++i) {
    for (size_t byte = 0; byte < 256; ++byte) {
      tables[i][byte] = kCrc64NvmeField.shift_bits(i == 0 ? byte : tables[i - 1][byte], 8);
    }
  }
  return tables;
}();

uint64_t update_by_table(uint64_t remainder, ConstBytes bytes) {
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
    uint64_t word;
    std::memcpy(&word, bytes.data(), 8);
    word ^= remainder;
    remainder = 0;
    for (size_t i = 0; i < 8; ++i) remainder ^= kTables[7 - i][(word >> (8 * i)) & 0xff];
  }
  for (const uint8_t byte : bytes) remainder = (remainder >> 8) ^ kTables[0][(remainder ^ byte) & 0xff];
  return remainder;
}

using Vector128 [[gnu::vector_size(16)]] = uint64_t;

// Each `multiply` replaces every 128 bits of `value` by the sum of two carry-less products: of the low halves of
// `value` and `factors`, and of the high halves.
#ifdef __x86_64__
using Vector512 [[gnu::vector_size(64)]] = uint64_t;

[[gnu::target("pclmul")]] void multiply(Vector128& value, const Vector128& factors) {
  value = _mm_clmulepi64_si128(value, factors, 0x00) ^ _mm_clmulepi64_si128(value, factors, 0x11);
}

[[gnu::target("avx512f,vpclmulqdq")]] void multiply(Vector512& value, const Vector512& factors) {
  value = _mm512_clmulepi64_epi128(value, factors, 0x00) ^ _mm512_clmulepi64_epi128(value, factors, 0x11);
}
#else
[[gnu::target("aes")]] void multiply(Vector128& value, const Vector128& factors) {
  value = vreinterpretq_u64_p128(vmull_p64(value[0], factors[0]) ^ vmull_p64(value[1], factors[1]));
}
#endif

// Folds `bytes` into a window of a few vectors that has the same remainder, and leaves that window and the last odd
// bytes to `Narrower`. It is inlined so that it takes on its caller's instruction set.
template <class Vector, auto Narrower>
[[gnu::always_inline]] inline uint64_t update_by_folding(uint64_t remainder, ConstBytes bytes) {
  std::array<Vector, 4> window;  // enough to hide the multiplier's latency
  if (bytes.size() < 2 * sizeof window) return Narrower(remainder, bytes);

  // Moving 128 bits one window on multiplies them by x^kWindowBits, and their earlier half by x^64 more. The product
  // of reflected values comes out one place too high, which the factors make up for.
  constexpr uint64_t kWindowBits = 8 * sizeof window;
  constexpr std::array kFactors{kCrc64NvmeField.shift_bits(CrcField<uint64_t>::kOne, kWindowBits + 64 - 1),
                                kCrc64NvmeField.shift_bits(CrcField<uint64_t>::kOne, kWindowBits - 1)};
  Vector factors{};
  for (size_t i = 0; i < sizeof(Vector) / sizeof(uint64_t); ++i) factors[i] = kFactors[i % 2];

  std::memcpy(&window, bytes.data(), sizeof window);
  window[0] ^= Vector{remainder};
  for (bytes = bytes.subspan(sizeof window); bytes.size() >= sizeof window; bytes = bytes.subspan(sizeof window)) {
#pragma unroll
    for (size_t i = 0; i < window.size(); ++i) {
      Vector next;
      std::memcpy(&next, &bytes[i * sizeof next], sizeof next);
      multiply(window[i], factors);
      window[i] ^= next;
    }
  }

  const auto folded = window;  // a copy, so that the window itself never needs an address
  return Narrower(Narrower(0, {reinterpret_cast<const uint8_t*>(&folded), sizeof folded}), bytes);
}

#ifdef __x86_64__
[[gnu::target("pclmul")]] uint64_t update_by_128(uint64_t remainder, ConstBytes bytes) {
  return update_by_folding<Vector128, update_by_table>(remainder, bytes);
}

[[gnu::target("avx512f,vpclmulqdq")]] uint64_t update_by_512(uint64_t remainder, ConstBytes bytes) {
  return update_by_folding<Vector512, update_by_128>(remainder, bytes);
}
#else
[[gnu::target("aes")]] uint64_t update_by_128(uint64_t remainder, ConstBytes bytes) {
  return update_by_folding<Vector128, update_by_table>(remainder, bytes);
}
#endif

constexpr std::array kCrc64Kernels{
#ifdef __x86_64__
    Crc64Kernel{"fold_512", CpuFeature::carry_less_multiply_wide, update_by_512},
#endif
    Crc64Kernel{"fold_128", CpuFeature::carry_less_multiply, update_by_128},
    Crc64Kernel{"table", CpuFeature::baseline, update_by_table},
};

}  // namespace

std::span<const Crc64Kernel> crc64_kernels() { return kCrc64Kernels; }

}  // namespace cairn
