// The first byte of every key, listed in one place so that no two layers choose the same. See docs/formats.md.
#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include "base/bytes.h"

namespace cairn::metadata {

enum class Table : char {
  // metadata/
  mirror_position = '!',
  schema = '#',
  next_id = '+',
  restored = '<',
  // storage/
  blob = 'b',
  segment = 's',
  segment_content = 'x',
  segment_to_review = 'r',
  scrub = 'S',
  // objects/
  bucket = 'B',
  bucket_by_owner = 'O',
  current_version = 'c',
  older_version = 'v',
  history_head = 'h',
  part_page = 'p',
  upload = 'u',
  uploaded_part = 'q',
  // gateway/
  user = 'U',
  access_key = 'K',
};

// Every table lies below this key. An engine may keep its own keys from here on.
inline constexpr std::string_view kEndOfTables = "\xff";

// A key of `table`: numbers and ids go in big-endian, text as it is.
template <class... Parts>
std::string make_key(Table table, const Parts&... parts) {
  std::string key(1, std::to_underlying(table));
  const auto append = [&key]<class Part>(const Part& part) {
    if constexpr (std::is_enum_v<Part>) {
      append_big_endian(key, std::to_underlying(part));
    } else if constexpr (std::is_integral_v<Part>) {
      append_big_endian(key, part);
    } else {
      key += part;
    }
  };
  (append(parts), ...);
  return key;
}

}  // namespace cairn::metadata
