// The versions of one key at one moment.
#pragma once

#include "objects/bucket.h"
#include "objects/version.h"

namespace cairn::objects {

struct KeyState {
  static Task<Result<KeyState>> read(metadata::Reader& store, ObjectName name);

  // Absent if there is no such version. Errc::conflict if the key has changed in a way that leaves that in doubt.
  Task<Result<StoredVersion>> find(metadata::Reader& store, ObjectName name, VersionId id) const;

  StoredVersion current;  // absent if there is none, or the latest is a delete marker
  metadata::Stored<record::HistoryHead> head;
};

// The newest `count` versions other than the current one.
Task<Result<std::vector<StoredVersion>>> newest_in_history(metadata::Reader& store, ObjectName name, size_t count);

}  // namespace cairn::objects
