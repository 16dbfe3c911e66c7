// The parsers of single values and of XML.

#include "base/encoding.h"
#include "base/text.h"
#include "tests/fuzz/targets.h"
#include "wire/s3/byte_range.h"
#include "wire/s3/uri.h"
#include "wire/s3/xml_reader.h"
#include "wire/s3/xml_writer.h"

namespace cairn::fuzz {
namespace {

using wire::Slash;
using wire::XmlElement;
using wire::XmlWriter;

// Names are left out: one that has lost its namespace need not be a name any more.
void write_content(XmlWriter& writer, const XmlElement& element, size_t depth) {
  CAIRN_CHECK(depth <= wire::kMaxXmlDepth && utf8_length(element.text) && !element.text.contains('\0'));
  writer.text(element.text);
  for (const XmlElement& child : element.children) {
    write_content(writer.open("E"), child, depth + 1);
    writer.close();
  }
}

std::string written(const XmlElement& root) {
  XmlWriter writer("R");
  write_content(writer, root, 1);
  return writer.finish();
}

}  // namespace

// What is selected lies within the object, and is selected again when it is spelt out.
void byte_range(std::string_view input) {
  const auto range = wire::ByteRange::parse(input);
  if (!range) return;
  for (const uint64_t size : {uint64_t{0}, uint64_t{1}, uint64_t{1000}, UINT64_MAX}) {
    const auto bytes = range->within(size);
    CAIRN_CHECK(bytes.has_value() == (range->first ? *range->first < size : *range->last > 0 && size > 0));
    if (!bytes) continue;
    const auto [offset, length] = *bytes;
    CAIRN_CHECK(length > 0 && offset < size && length <= size - offset);
    CAIRN_CHECK(wire::ByteRange::parse(fmt::format("bytes={}-{}", offset, offset + length - 1))->within(size) == bytes);
  }
}

// Any bytes come back, and a text that is accepted is the one spelling of its bytes.
void encodings(std::string_view input) {
  CAIRN_CHECK(from_hex(to_hex(input)) == input);
  CAIRN_CHECK(from_base64(to_base64(input)) == input);
  if (const auto bytes = from_hex(input)) CAIRN_CHECK(to_hex(*bytes) == to_lower(input));
  if (const auto bytes = from_base64(input)) CAIRN_CHECK(to_base64(*bytes) == input);
}

// A time that is accepted comes back through both forms, if they can hold its year.
void times(std::string_view input) {
  using namespace std::chrono_literals;
  for (const auto time : {parse_http_time(input), parse_compact_time(input)}) {
    if (!time || *time < std::chrono::sys_days(0y / 1 / 1) || *time >= std::chrono::sys_days(10000y / 1 / 1)) continue;
    CAIRN_CHECK(parse_http_time(http_time(*time)) == time);
    CAIRN_CHECK(parse_compact_time(compact_time(*time)) == time);
  }
}

// Any bytes come back as a key and as a parameter, and a target means the same once it is encoded for signing.
void uri(std::string_view input) {
  CAIRN_CHECK(wire::uri_decoded(uri_encoded(input, Slash::keep)) == input);
  CAIRN_CHECK(wire::Query::parse("a=" + uri_encoded(input, Slash::encode))->find("a") == input);

  const auto parsed = wire::Uri::parse(input);
  if (!parsed) return;
  std::string target = uri_encoded(parsed->path, Slash::keep) + "?";
  for (const auto& [name, value] : parsed->query.parameters) {
    target += fmt::format("{}={}&", uri_encoded(name, Slash::encode), uri_encoded(value, Slash::encode));
  }
  const wire::Uri again = wire::Uri::parse(target).value();
  CAIRN_CHECK(again.path == parsed->path && again.query.parameters.size() == parsed->query.parameters.size());
  for (size_t i = 0; i < again.query.parameters.size(); ++i) {
    const auto& [name, value] = parsed->query.parameters[i];
    CAIRN_CHECK(again.query.parameters[i].name == name && again.query.parameters[i].value == value);
  }
}

// A document comes back through the writer, and so does any key; no text can become markup.
void xml(std::string_view input) {
  if (const auto root = XmlElement::parse(input, "R")) {
    const std::string document = written(*root);
    CAIRN_CHECK(written(XmlElement::parse(document, "R").value()) == document);
  }
  if (input.contains('\0')) return;
  const XmlElement echo = XmlElement::parse(XmlWriter("R").text(input).finish(), "R").value();
  CAIRN_CHECK(echo.children.empty() && echo.text.size() == input.size());
  CAIRN_CHECK(echo.text == input || !utf8_length(input));
}

}  // namespace cairn::fuzz
