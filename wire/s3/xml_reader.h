// Reads the XML documents that clients send, strictly: what is not understood is refused, never skipped.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"

namespace cairn::wire {

// Room for 10,000 parts with their checksums, or 1,000 of the longest keys with every byte escaped.
inline constexpr size_t kMaxXmlBytes = 8_MiB;
inline constexpr size_t kMaxXmlTags = 200'000;
inline constexpr size_t kMaxXmlDepth = 16;

// Every failure is Errc::malformed_xml.
struct XmlElement {
  static Result<XmlElement> parse(std::string_view document, std::string_view root_name);

  // Fails on a child with any other name, and on text where there should be children.
  Result<void> allow_only(std::initializer_list<std::string_view> names) const;

  // Each fails if there are several of that name.
  Result<const XmlElement*> child(std::string_view child_name) const;
  Result<std::optional<std::string_view>> optional_text(std::string_view child_name) const;
  Result<std::string_view> required_text(std::string_view child_name) const;

  std::string name;       // without its namespace
  std::string text = {};  // as it was, white space too
  std::vector<XmlElement> children = {};
};

}  // namespace cairn::wire
