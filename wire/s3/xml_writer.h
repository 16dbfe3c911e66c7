// Writes S3's XML documents straight into a string: a listing has no time to build a tree first.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace cairn::wire {

// Names must outlive the writer. Text may be a user's: it is escaped, and if it is not UTF-8, its bytes beyond ASCII
// become question marks.
class XmlWriter {
 public:
  enum class Namespace { s3, none };

  explicit XmlWriter(std::string_view root, Namespace space = Namespace::s3);

  void reserve(size_t bytes) { out_.reserve(bytes); }

  // `attributes` is markup, not text.
  XmlWriter& open(std::string_view name, std::string_view attributes = {});
  XmlWriter& close();

  XmlWriter& text(std::string_view text);

  // Each adds a whole element.
  XmlWriter& add(std::string_view name, std::string_view text);
  XmlWriter& add(std::string_view name, WallTime time);
  XmlWriter& add_number(std::string_view name, uint64_t number);
  XmlWriter& add_flag(std::string_view name, bool flag) { return add(name, flag ? "true" : "false"); }

  // Closes what is open.
  std::string finish();

 private:
  void tag(std::string_view start, std::string_view name);

  std::string out_;
  std::vector<std::string_view> open_;
};

}  // namespace cairn::wire
