#include "wire/s3/xml_reader.h"

#include <algorithm>
#include <pugixml.hpp>

#include "base/text.h"

namespace cairn::wire {
namespace {

template <class... Arguments>
std::unexpected<Error> malformed(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return fail(Errc::malformed_xml, "the XML is not valid: {}",
              fmt::format(format, std::forward<Arguments>(arguments)...));
}

bool is_sound_reference(std::string_view name) {
  if (!name.starts_with('#')) return name == "amp" || name == "lt" || name == "gt" || name == "quot" || name == "apos";
  const auto character =
      name.starts_with("#x") ? parse_number<uint32_t>(name.substr(2), 16) : parse_number<uint32_t>(name.substr(1));
  return character && *character > 0 && *character <= 0x10ffff;
}

// pugixml keeps an unknown reference as text and ends the text at &#0;. Either would name a key that was not meant.
// `node` was parsed with its references left alone.
Result<void> check_references(pugi::xml_node node, size_t depth) {
  if (depth > kMaxXmlDepth) return malformed("it is nested more than {} deep", kMaxXmlDepth);
  if (node.type() == pugi::node_doctype) return malformed("a DOCTYPE is not allowed");
  if (node.type() == pugi::node_pcdata) {
    if (depth == 1) return malformed("it has text outside its element");
    for (std::string_view rest = node.value(); rest.contains('&');) {
      take_until(rest, '&');
      if (!rest.contains(';') || !is_sound_reference(take_until(rest, ';'))) {
        return malformed("<{}> holds an & that begins no known reference; write it as &amp;", node.parent().name());
      }
    }
  }
  for (const pugi::xml_node child : node.children()) CAIRN_TRY_SYNC(check_references(child, depth + 1));
  return {};
}

// pugixml passes on whatever bytes it is given.
Result<XmlElement> element_of(pugi::xml_node node) {
  const std::string_view name = node.name();
  XmlElement element{std::string(name.substr(name.find(':') + 1))};
  for (const pugi::xml_node child : node.children()) {
    if (child.type() == pugi::node_element) {
      element.children.push_back(CAIRN_TRY_SYNC(element_of(child)));
    } else {
      element.text += child.value();
    }
  }
  if (!utf8_length(element.text)) return malformed("the text of <{}> is not UTF-8", element.name);
  return element;
}

Result<void> load(pugi::xml_document& tree, std::string_view document, unsigned options) {
  const pugi::xml_parse_result parsed = tree.load_buffer(document.data(), document.size(), options);
  if (!parsed) return malformed("{} at byte {}", parsed.description(), parsed.offset);
  return {};
}

}  // namespace

Result<XmlElement> XmlElement::parse(std::string_view document, std::string_view root_name) {
  if (std::cmp_greater(std::ranges::count(document, '<'), kMaxXmlTags)) {
    return malformed("it has more than {} tags", kMaxXmlTags);
  }
  pugi::xml_document tree;
  CAIRN_TRY_SYNC(load(tree, document, pugi::parse_cdata | pugi::parse_doctype | pugi::parse_fragment));
  CAIRN_TRY_SYNC(check_references(tree.root(), 0));
  CAIRN_TRY_SYNC(load(tree, document, pugi::parse_default | pugi::parse_ws_pcdata));
  if (!tree.document_element().next_sibling().empty()) return malformed("something follows the document's element");
  XmlElement root = CAIRN_TRY_SYNC(element_of(tree.document_element()));
  if (root.name != root_name) return malformed("the document must be a <{}>", root_name);
  return root;
}

Result<void> XmlElement::allow_only(std::initializer_list<std::string_view> names) const {
  if (names.size() > 0 && !trim(text).empty()) return malformed("<{}> can hold only elements, not text", name);
  for (const XmlElement& each : children) {
    if (std::ranges::count(names, each.name) == 0) return malformed("<{}> cannot hold <{}>", name, each.name);
  }
  return {};
}

Result<const XmlElement*> XmlElement::child(std::string_view child_name) const {
  if (std::ranges::count(children, child_name, &XmlElement::name) > 1) {
    return malformed("<{}> has more than one <{}>", name, child_name);
  }
  const auto found = std::ranges::find(children, child_name, &XmlElement::name);
  return found == children.end() ? nullptr : &*found;
}

Result<std::optional<std::string_view>> XmlElement::optional_text(std::string_view child_name) const {
  const XmlElement* found = CAIRN_TRY_SYNC(child(child_name));
  if (found == nullptr) return std::nullopt;
  CAIRN_TRY_SYNC(found->allow_only({}));
  return found->text;
}

Result<std::string_view> XmlElement::required_text(std::string_view child_name) const {
  const auto found = CAIRN_TRY_SYNC(optional_text(child_name));
  if (!found) return malformed("<{}> needs a <{}>", name, child_name);
  return *found;
}

}  // namespace cairn::wire
