// The head of an HTTP request, as views of text that its maker owns.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace cairn::wire {

enum class Method { get, head, put, post, delete_, options, other };

struct Header {
  std::string_view name;  // lower case
  std::string_view value;
};

struct Request {
  // `name` is in lower case.
  std::optional<std::string_view> header(std::string_view name) const {
    for (const Header& each : headers) {
      if (each.name == name) return each.value;
    }
    return std::nullopt;
  }

  Method method = Method::other;
  std::string_view method_name = {};
  std::string_view target = {};
  std::vector<Header> headers = {};  // each name once: repeated lines are joined with commas
};

}  // namespace cairn::wire
