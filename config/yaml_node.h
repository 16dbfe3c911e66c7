// A YAML document as a plain tree of bounded size, in which every node knows its line. yaml-cpp does the parsing and
// stays behind this header. Plain values, for any thread; load_yaml blocks on the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"

namespace cairn::config {

inline constexpr size_t kMaxYamlBytes = 1_MiB;
inline constexpr size_t kMaxYamlDepth = 32;

struct YamlNode {
  enum class Kind { empty, scalar, list, section };

  Kind kind = Kind::empty;
  std::string where = {};               // such as "cairn.yaml:7"
  std::string key = {};                 // as written, for a section's child
  std::string text = {};                // of a scalar
  bool quoted = false;                  // of a scalar
  std::vector<YamlNode> children = {};  // in the file's order, with any repeated keys
};

// Takes one document in UTF-8, UTF-16 or UTF-32, and expands its aliases. A mistake is Errc::invalid_argument, with a
// message that starts "<file_name>:<line>: ".
Result<YamlNode> parse_yaml(const std::string& bytes, std::string_view file_name);

Result<YamlNode> load_yaml(const std::filesystem::path& file);

}  // namespace cairn::config
