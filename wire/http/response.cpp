#include "wire/http/response.h"

#include <algorithm>

#include "base/text.h"

namespace cairn::wire {

Response& Response::add(std::string_view name, std::string_view value) {
  constexpr size_t kUsualBytes = 384;
  lines_.reserve(kUsualBytes);
  lines_.append(name).append(": ").append(value);
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; };
  std::replace_if(lines_.end() - std::ssize(value), lines_.end(), is_control, ' ');
  lines_.append("\r\n");
  return *this;
}

bool is_token(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    const char lower = to_lower(c);
    return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || std::string_view("!#$%&'*+-.^_`|~").contains(c);
  });
}

}  // namespace cairn::wire
