#include "wire/s3/xml_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace cairn::wire {
namespace {

constexpr bool is_ascii(unsigned char c) { return c < 0x80; }
constexpr bool needs_escape(unsigned char c) { return c == '&' || c == '<' || c == '>' || c < ' '; }

// Without an early exit, so that it compiles to vector code.
template <class Test>
bool any_byte(std::string_view text, Test test) {
  uint8_t found = 0;
  for (const char c : text) found |= static_cast<uint8_t>(test(static_cast<unsigned char>(c)));
  return found != 0;
}

}  // namespace

XmlWriter::XmlWriter(std::string_view root, Namespace space) : out_("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n") {
  open(root, space == Namespace::s3 ? R"(xmlns="http://s3.amazonaws.com/doc/2006-03-01/")" : "");
}

XmlWriter& XmlWriter::open(std::string_view name, std::string_view attributes) {
  open_.push_back(name);
  tag("<", name);
  if (!attributes.empty()) out_.insert(out_.size() - 1, " " + std::string(attributes));
  return *this;
}

XmlWriter& XmlWriter::close() {
  tag("</", open_.back());
  open_.pop_back();
  return *this;
}

// Control characters become references as they do at S3, though XML 1.0 allows only three: clients that expect the
// others ask for `encoding-type=url`.
XmlWriter& XmlWriter::text(std::string_view text) {
  if (!any_byte(text, [](unsigned char c) { return needs_escape(c) || !is_ascii(c); })) {
    out_ += text;
    return *this;
  }
  const bool is_utf8 = utf8_length(text).has_value();
  for (const char c : text) {
    if (c == '&') {
      out_ += "&amp;";
    } else if (c == '<') {
      out_ += "&lt;";
    } else if (c == '>') {
      out_ += "&gt;";
    } else if (needs_escape(c)) {
      out_ += fmt::format("&#x{:X};", static_cast<int>(c));
    } else {
      out_ += is_utf8 || is_ascii(c) ? c : '?';
    }
  }
  return *this;
}

XmlWriter& XmlWriter::add(std::string_view name, std::string_view text) {
  tag("<", name);
  this->text(text);
  tag("</", name);
  return *this;
}

XmlWriter& XmlWriter::add(std::string_view name, WallTime time) {
  tag("<", name);
  append_iso_time(out_, time);
  tag("</", name);
  return *this;
}

XmlWriter& XmlWriter::add_number(std::string_view name, uint64_t number) {
  const fmt::format_int digits(number);
  return add(name, {digits.data(), digits.size()});
}

std::string XmlWriter::finish() {
  while (!open_.empty()) close();
  return std::move(out_);
}

void XmlWriter::tag(std::string_view start, std::string_view name) {
  const size_t old_size = out_.size();
  const size_t new_size = old_size + start.size() + name.size() + 1;
  out_.resize_and_overwrite(new_size, [&](char* data, size_t /*room*/) {
    *std::ranges::copy(name, std::ranges::copy(start, data + old_size).out).out = '>';
    return new_size;
  });
}

}  // namespace cairn::wire
