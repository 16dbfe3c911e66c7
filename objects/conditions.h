// If-Match and its relatives, as RFC 9110 and S3 evaluate them.
#pragma once

#include <optional>
#include <string_view>

#include "base/time.h"
#include "objects/version.h"

namespace cairn::objects {

// The views are of the request.
struct Conditions {
  enum class Verdict { proceed, not_modified };

  // Errc::precondition_failed where a read must not go ahead at all.
  Result<Verdict> for_read(const record::Version& version) const;

  // The same, for the source of a copy.
  Result<void> for_source(const record::Version& version) const;

  // Against the key's current version, which may be absent. Times do not apply.
  Result<void> for_write(const StoredVersion& current) const;

  std::optional<std::string_view> if_match = {};
  std::optional<std::string_view> if_none_match = {};
  std::optional<WallTime> if_modified_since = {};
  std::optional<WallTime> if_unmodified_since = {};
};

std::unexpected<Error> precondition_failed();
std::unexpected<Error> no_such_key();

}  // namespace cairn::objects
