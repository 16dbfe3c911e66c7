// Turns YamlNodes into typed values, leaving nothing unchecked. A reader is any function from a node to a Result; a
// section is read by a table of keys and their readers. Every failure is Errc::invalid_argument, with a message that
// starts "<file>:<line>: ". For any thread.
#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/result.h"
#include "config/yaml_node.h"

namespace cairn::config {

template <class... Arguments>
std::unexpected<Error> fail_at(const YamlNode& node, fmt::format_string<Arguments...> format,
                               Arguments&&... arguments) {
  return fail(Errc::invalid_argument, "{}: {}", node.where, fmt::format(format, std::forward<Arguments>(arguments)...));
}

// One line, trimmed and not empty, that shows no sign of a mistyped quote.
Result<std::string> read_text(const YamlNode& node);

// The one of `choices` that the node names, in any letter case.
Result<std::string> read_choice(const YamlNode& node, std::initializer_list<std::string_view> choices);

// A list's items. A lone value stands for a list of one.
Result<std::span<const YamlNode>> read_items(const YamlNode& node);

// Reads text with a function such as parse_bytes, and adds the file and line to its error.
template <class Parse>
std::invoke_result_t<Parse, std::string_view> read_parsed(const YamlNode& node, Parse parse) {
  const std::string text = CAIRN_TRY_SYNC(read_text(node));
  auto value = parse(text);
  if (!value) return fail_at(node, "{}", value.error().message);
  return value;
}

// A key that a section may have.
struct Field {
  std::string_view key;
  std::function<Result<void>(const YamlNode&)> read;  // null for a key that this version does not support
};

// Stores what `read` gives in `target`, which must outlive the Field. Without the key, `target` is left as it is.
template <class Target, class Reader>
Field field(std::string_view key, Target& target, Reader read) {
  return {key, [&target, read](const YamlNode& node) -> Result<void> {
            target = CAIRN_TRY_SYNC(read(node));
            return {};
          }};
}

inline Field unsupported_field(std::string_view key) { return {key, nullptr}; }

// Gives each of the section's keys, in any letter case, to its field. An unknown or repeated key is a mistake; an
// empty section is not.
Result<void> read_section(const YamlNode& node, std::initializer_list<Field> fields);

}  // namespace cairn::config
