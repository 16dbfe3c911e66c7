// The Range header, and its stricter relative x-amz-copy-source-range.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cairn::wire {

struct ByteRange {
  // One range of bytes. Nothing for anything else, which a GET ignores as S3 does.
  static std::optional<ByteRange> parse(std::string_view header);

  // The bytes that it selects of `size_bytes`, as offset and length. Nothing if it selects none.
  std::optional<std::pair<uint64_t, uint64_t>> within(uint64_t size_bytes) const;

  std::optional<uint64_t> first;
  std::optional<uint64_t> last;  // without `first`, a count from the end
};

}  // namespace cairn::wire
