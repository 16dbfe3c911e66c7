// A bucket as one request found it.
#pragma once

#include "metadata/records.h"
#include "objects/keys.h"
#include "objects/records.pb.h"

namespace cairn::objects {

struct Bucket {
  // Errc::no_such_bucket if there is none.
  static Task<Result<Bucket>> find(metadata::Reader& store, std::string_view name);

  // The same bucket as it is now. Errc::no_such_bucket even if another has since been made under its name.
  Task<Result<Bucket>> reload(metadata::Reader& store) const;

  BucketId id() const { return BucketId{stored->id()}; }
  bool has_history() const { return stored->versioning() != record::Bucket::NEVER_ENABLED; }

  std::string name;
  metadata::Stored<record::Bucket> stored;
};

// Valid for one request: it holds references.
struct ObjectName {
  const Bucket& bucket;
  std::string_view key;
};

}  // namespace cairn::objects
