// What reads of the ordered store take and return.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cairn::metadata {

// Names one state of one key. A key's revisions never repeat, even across a deletion.
using Revision = uint64_t;
inline constexpr Revision kAbsent = 0;

struct Row {
  Revision revision = kAbsent;
  std::string value = {};

  bool exists() const { return revision != kAbsent; }
};

// The keys in [begin, end), in unsigned byte order.
struct Range {
  std::string begin;
  std::string end;

  // `prefix` must hold a byte other than 0xff.
  static Range with_prefix(std::string_view prefix);

  static Range only(const std::string& key) { return {key, key + '\0'}; }

  bool contains(std::string_view key) const { return begin <= key && key < end; }
};

// The least key that is greater than `key`.
inline std::string key_after(std::string_view key) { return std::string(key) + '\0'; }

// The first rows of a range, held in one allocation.
class Page {
 public:
  // A scan stops early once it has this much.
  static constexpr size_t kEnoughBytes = 4 << 20;

  struct View {
    std::string_view key;
    Revision revision;
    std::string_view value;
  };

  void add(std::string_view key, Revision revision, std::string_view value);

  size_t size() const { return rows_.size(); }
  bool empty() const { return rows_.empty(); }
  bool full(size_t limit) const { return size() >= limit || bytes_.size() >= kEnoughBytes; }
  View operator[](size_t index) const;
  View back() const { return (*this)[size() - 1]; }

  // False when the range is known to hold nothing after these rows.
  bool more = false;

 private:
  struct Place {
    uint32_t offset, key_bytes, value_bytes;
    Revision revision;
  };

  std::string bytes_;
  std::vector<Place> rows_;
};

}  // namespace cairn::metadata
