#include "base/text.h"

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace cairn {

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = to_lower(letter);
  return lower;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, [](char a, char b) { return to_lower(a) == to_lower(b); });
}

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

std::vector<std::string_view> split_list(std::string_view list, char separator) {
  std::vector<std::string_view> items;
  while (!list.empty()) {
    if (const std::string_view item = trim(take_until(list, separator)); !item.empty()) items.push_back(item);
  }
  return items;
}

std::optional<size_t> utf8_length(std::string_view text) {
  namespace utf = boost::locale::utf;
  size_t length = 0;
  for (const char* at = text.begin(); at != text.end(); ++length) {
    const utf::code_point character = utf::utf_traits<char>::decode(at, text.end());
    if (character == utf::illegal || character == utf::incomplete) return std::nullopt;
  }
  return length;
}

}  // namespace cairn
