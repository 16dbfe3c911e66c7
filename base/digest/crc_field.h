// Arithmetic modulo a CRC's polynomial, at compile time or run time. For any thread.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>

namespace cairn {

// Values are polynomials over GF(2), reflected as these CRCs have them: the top bit is the coefficient of x^0.
template <std::unsigned_integral Word>
class CrcField {
 public:
  static constexpr Word kOne = Word{1} << (std::numeric_limits<Word>::digits - 1);

  // `polynomial` is reflected too, and lacks its highest term.
  explicit constexpr CrcField(Word polynomial) : polynomial_(polynomial) {
    Word power = kOne >> 8;
    for (Word& entry : byte_shifts_) {
      entry = power;
      power = multiply(power, power);
    }
  }

  // value * x^bits, in time linear in `bits`.
  constexpr Word shift_bits(Word value, uint64_t bits) const {
    for (; bits > 0; --bits) value = (value >> 1) ^ (polynomial_ & -(value & 1));
    return value;
  }

  // value * x^(8 * bytes), in one multiplication for each set bit of `bytes`.
  constexpr Word shift_bytes(Word value, uint64_t bytes) const {
    for (; bytes != 0; bytes &= bytes - 1) value = multiply(value, byte_shifts_[std::countr_zero(bytes)]);
    return value;
  }

 private:
  constexpr Word multiply(Word left, Word right) const {
    Word product = 0;
    for (; left != 0; left <<= 1) {
      product ^= (left & kOne) ? right : 0;
      right = shift_bits(right, 1);
    }
    return product;
  }

  Word polynomial_;
  std::array<Word, 64> byte_shifts_{};  // x^(8 * 2^i)
};

inline constexpr CrcField<uint32_t> kCrc32Field(0xedb88320);
inline constexpr CrcField<uint32_t> kCrc32cField(0x82f63b78);
inline constexpr CrcField<uint64_t> kCrc64NvmeField(0x9a6c9329ac4bc9b5);

}  // namespace cairn
