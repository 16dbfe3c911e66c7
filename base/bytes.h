// Views of bytes, units of size, and integers as stored bytes.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

namespace cairn {

using ConstBytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;

inline ConstBytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline MutableBytes mutable_bytes_of(std::string& text) {
  return {reinterpret_cast<uint8_t*>(text.data()), text.size()};
}

inline std::string_view text_of(ConstBytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

constexpr uint64_t operator""_KiB(unsigned long long count) { return count << 10; }
constexpr uint64_t operator""_MiB(unsigned long long count) { return count << 20; }
constexpr uint64_t operator""_GiB(unsigned long long count) { return count << 30; }

constexpr uint64_t divide_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return divide_up(value, unit) * unit; }
constexpr uint64_t round_down(uint64_t value, uint64_t unit) { return value / unit * unit; }

static_assert(std::endian::native == std::endian::little, "cairn runs on x86-64 and AArch64");

// Big-endian, so that byte order is numeric order.
template <std::unsigned_integral T>
void append_big_endian(std::string& out, T value) {
  value = std::byteswap(value);
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <std::unsigned_integral T>
std::string big_endian(T value) {
  std::string out;
  append_big_endian(out, value);
  return out;
}

// `bytes` must hold at least sizeof(T) bytes.
template <std::unsigned_integral T>
T load_big_endian(std::string_view bytes) {
  T value;
  std::memcpy(&value, &bytes.front(), sizeof value);
  return std::byteswap(value);
}

// Spreads the bits of `value`, for hash tables and seeded choices. This is SplitMix64's finaliser.
constexpr uint64_t mix_bits(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

}  // namespace cairn
