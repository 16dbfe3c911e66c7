#include "metadata/rows.h"

#include "base/check.h"

namespace cairn::metadata {

Range Range::with_prefix(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  CAIRN_CHECK(!end.empty());
  end.back() = static_cast<char>(static_cast<uint8_t>(end.back()) + 1);
  return {std::string(prefix), std::move(end)};
}

void Page::add(std::string_view key, Revision revision, std::string_view value) {
  rows_.push_back({static_cast<uint32_t>(bytes_.size()), static_cast<uint32_t>(key.size()),
                   static_cast<uint32_t>(value.size()), revision});
  bytes_.append(key).append(value);
}

Page::View Page::operator[](size_t index) const {
  const Place& place = rows_[index];
  const char* key = bytes_.data() + place.offset;
  return {{key, place.key_bytes}, place.revision, {key + place.key_bytes, place.value_bytes}};
}

}  // namespace cairn::metadata
