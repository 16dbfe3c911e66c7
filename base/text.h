// Splitting, trimming and parsing of ASCII text, with no regard to the locale.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cairn {

constexpr char to_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
}
std::string to_lower(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);

// Without white space at either end.
std::string_view trim(std::string_view text);

// Removes the text up to and including the first `separator` from `rest`, or all of it, and returns it without.
std::string_view take_until(std::string_view& rest, char separator);

// The trimmed items of a list, without the empty ones.
std::vector<std::string_view> split_list(std::string_view list, char separator = ',');

// The whole of `text` as a number that fits T.
template <class T>
std::optional<T> parse_number(std::string_view text, int base = 10) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

// The number of characters in `text`, or nothing if it is not UTF-8.
std::optional<size_t> utf8_length(std::string_view text);

}  // namespace cairn
