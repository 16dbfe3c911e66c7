#include "config/yaml_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.h"

namespace cairn::config {
namespace {

using Kind = YamlNode::Kind;

std::string describe(const YamlNode& node) {
  switch (node.kind) {
    case Kind::empty:
      return "nothing";
    case Kind::scalar:
      return fmt::format("{:.80?}", node.text);
    case Kind::list:
      return "a list";
    case Kind::section:
      return "a section";
  }
  std::unreachable();
}

std::unexpected<Error> fail_with_wrong_kind(const YamlNode& node, std::string_view expected) {
  if (node.key.empty()) return fail_at(node, "expected {}, but found {}", expected, describe(node));
  return fail_at(node, "{:?} takes {}, but has {}", node.key, expected, describe(node));
}

std::string list_keys(std::initializer_list<Field> fields) {
  std::vector<std::string_view> keys;
  for (const Field& known : fields) {
    if (known.read) keys.push_back(known.key);
  }
  return fmt::to_string(fmt::join(keys, ", "));
}

}  // namespace

Result<std::string> read_text(const YamlNode& node) {
  std::string text(trim(node.text));
  if (node.kind != Kind::scalar || text.empty()) return fail_with_wrong_kind(node, "a single value");
  // yaml-cpp lets a quote that is never closed swallow the rest of the file.
  if (text.contains(": ")) return fail_at(node, "{} runs on into other keys; close its quote", describe(node));
  if (text.starts_with("“") || text.starts_with("‘")) {
    return fail_at(node, "{} has typographic quotes; use plain ones", describe(node));
  }
  if (std::ranges::any_of(text, [](unsigned char c) { return std::iscntrl(c); })) {
    return fail_at(node, "{} holds a line break or another control character", describe(node));
  }
  return text;
}

Result<std::string> read_choice(const YamlNode& node, std::initializer_list<std::string_view> choices) {
  const std::string text = CAIRN_TRY_SYNC(read_text(node));
  for (const std::string_view choice : choices) {
    if (equal_ignoring_case(text, choice)) return std::string(choice);
  }
  return fail_with_wrong_kind(node, fmt::format("one of {}", fmt::join(choices, ", ")));
}

Result<std::span<const YamlNode>> read_items(const YamlNode& node) {
  if (node.kind == Kind::list) return node.children;
  if (node.kind != Kind::scalar) return fail_with_wrong_kind(node, "a list");
  if (!node.quoted && node.text.find_first_of(",; ") != std::string::npos) {
    return fail_at(node, "{} could be one item or several; write a list such as [a, b]", describe(node));
  }
  return std::span(&node, 1);
}

Result<void> read_section(const YamlNode& node, std::initializer_list<Field> fields) {
  if (node.kind != Kind::section && node.kind != Kind::empty) {
    return fail_with_wrong_kind(node, fmt::format("`key: value` pairs ({})", list_keys(fields)));
  }
  std::map<const Field*, const YamlNode*> seen;
  for (const YamlNode& child : node.children) {
    const Field* match =
        std::ranges::find_if(fields, [&](const Field& known) { return equal_ignoring_case(known.key, child.key); });
    if (match == fields.end()) {
      return fail_at(child, "unknown key {:.80?}; this section has {}", child.key, list_keys(fields));
    }
    if (!match->read) return fail_at(child, "{:?} is not supported by this version; remove it", child.key);
    if (const auto [first, is_new] = seen.emplace(match, &child); !is_new) {
      return fail_at(child, "duplicate key {:?}; it was already given at {}", child.key, first->second->where);
    }
    CAIRN_TRY_SYNC(match->read(child));
  }
  return {};
}

}  // namespace cairn::config
