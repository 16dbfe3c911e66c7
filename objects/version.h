// How a stored version looks from outside: its id, its ETag and its checksum.
#pragma once

#include <optional>

#include "base/digest/checksum.h"
#include "base/result.h"
#include "metadata/records.h"
#include "objects/records.pb.h"

namespace cairn::objects {

using StoredVersion = metadata::Stored<record::Version>;

// The order says where the version lies in its key's history, and the id that it is the same one.
struct VersionId {
  static VersionId of(const record::Version& version) {
    return {version.id() == 0 ? 0 : version.order(), version.id()};
  }
  static Result<VersionId> parse(std::string_view text);

  bool is_null() const { return id == 0; }
  std::string to_string() const;
  bool operator==(const VersionId&) const = default;

  uint64_t order = 0;
  uint64_t id = 0;
};

// In quotes.
std::string etag_of(const record::Content& content, uint32_t part_count = 0);
inline std::string etag_of(const record::Version& version) { return etag_of(version.content(), version.part_count()); }

// Whether `text` names `etag`, with quotes or without.
bool is_etag(std::string_view text, std::string_view etag);

struct Checksum {
  ChecksumAlgorithm algorithm;
  std::string digest;

  bool operator==(const Checksum&) const = default;
};

// The one that the client chose, or else the CRC-64.
Checksum checksum_of(const record::Content& content);

// The digest of all the bytes by `algorithm`, if it is known.
std::optional<std::string_view> whole_digest(const record::Content& content, ChecksumAlgorithm algorithm);

// A stored algorithm, where 0 is none.
inline std::optional<ChecksumAlgorithm> algorithm_of(uint32_t stored) {
  return stored == 0 ? std::nullopt : std::optional(static_cast<ChecksumAlgorithm>(stored));
}

void set_checksum(record::Content& content, Checksum checksum, bool is_composite = false);

}  // namespace cairn::objects
