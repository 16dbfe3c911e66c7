// Checks of a store at rest, which work from the stored rows and shards alone. Each problem is one line.
#pragma once

#include "tests/support/machine.h"

namespace cairn::test {

using Problems = std::vector<std::string>;

// Blobs, content rows, segments and shards agree with each other, and no segment is left that holds nothing and has no
// writer. Call it once the server has settled.
Task<Result<Problems>> audit_space(metadata::Reader& store, const Machine& machine);

// Each blob's count is the number of versions and uploaded parts that refer to it.
Task<Result<Problems>> audit_references(metadata::Reader& store);

// No shard is left, and no row but those of a new store.
Task<Result<Problems>> audit_emptiness(metadata::Reader& store, const Machine& machine);

}  // namespace cairn::test
