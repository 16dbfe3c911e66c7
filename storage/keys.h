// This layer's identifiers and metadata keys.
#pragma once

#include <fmt/core.h>

#include "metadata/tables.h"

namespace cairn::storage {

enum class BlobId : uint64_t {};
enum class SegmentId : uint64_t {};

// One run of one server. A segment belongs to the run that opened it.
enum class WriterId : uint64_t {};

inline std::string blob_key(BlobId blob) { return make_key(metadata::Table::blob, blob); }
inline std::string segment_prefix() { return make_key(metadata::Table::segment); }
inline std::string segment_key(SegmentId segment) { return make_key(metadata::Table::segment, segment); }

// One row for each blob that points into a segment, with its Holding there. Written and erased with the blob.
inline std::string content_prefix(SegmentId segment) { return make_key(metadata::Table::segment_content, segment); }
inline std::string content_key(SegmentId segment, BlobId blob) {
  return make_key(metadata::Table::segment_content, segment, blob);
}

// Present while a segment is open, or has lost a blob since the reclaimer last looked at it.
inline std::string review_prefix() { return make_key(metadata::Table::segment_to_review); }
inline std::string review_key(SegmentId segment) { return make_key(metadata::Table::segment_to_review, segment); }

inline std::string name_of(SegmentId segment) { return fmt::format("{:x}", std::to_underlying(segment)); }

// The id with which each of these keys ends.
template <class Id>
Id last_id_in(std::string_view key) {
  return Id{load_big_endian<uint64_t>(key.substr(key.size() - sizeof(Id)))};
}

}  // namespace cairn::storage
