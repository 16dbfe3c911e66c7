// A request's target, decoded once.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace cairn::wire {

inline constexpr size_t kMaxParameters = 512;

enum class Slash { keep, encode };

// Encodes all but RFC 3986's unreserved characters, as signatures and `encoding-type=url` do.
void append_uri_encoded(std::string& out, std::string_view text, Slash slash);
std::string uri_encoded(std::string_view text, Slash slash);

// A plus sign stays one.
Result<std::string> uri_decoded(std::string_view text);

struct Query {
  struct Parameter {
    std::string name;
    std::string value;
  };

  // Here a plus sign is a space.
  static Result<Query> parse(std::string_view text);

  // The first of that name.
  std::optional<std::string_view> find(std::string_view name) const;

  std::vector<Parameter> parameters;
};

struct Uri {
  // Dots and repeated slashes mean nothing special: a key is not a file's path.
  static Result<Uri> parse(std::string_view target);

  std::string_view raw_path;
  std::string path;
  Query query;
};

}  // namespace cairn::wire
