#include "wire/s3/byte_range.h"

#include <algorithm>
#include <limits>

#include "base/text.h"

namespace cairn::wire {
namespace {

// A number too large to hold lies past the end of any object.
std::optional<uint64_t> position(std::string_view digits) {
  if (digits.empty()) return std::nullopt;
  return parse_number<uint64_t>(digits).value_or(std::numeric_limits<uint64_t>::max());
}

}  // namespace

std::optional<ByteRange> ByteRange::parse(std::string_view header) {
  if (!equal_ignoring_case(take_until(header, '='), "bytes") || std::ranges::count(header, '-') != 1 ||
      header.find_first_not_of("0123456789-") != std::string_view::npos) {
    return std::nullopt;
  }
  const ByteRange range{position(take_until(header, '-')), position(header)};
  if ((!range.first && !range.last) || (range.first && range.last && *range.last < *range.first)) return std::nullopt;
  return range;
}

std::optional<std::pair<uint64_t, uint64_t>> ByteRange::within(uint64_t size_bytes) const {
  const uint64_t offset = first ? *first : size_bytes - std::min(*last, size_bytes);
  if (offset >= size_bytes) return std::nullopt;
  const uint64_t end = first && last && *last < size_bytes ? *last + 1 : size_bytes;
  return std::pair(offset, end - offset);
}

}  // namespace cairn::wire
