// What S3 does with one key, one operation at a time.
#pragma once

#include "tests/simulation/history.h"

namespace cairn::simulation {

// The puts and removes whose versions and delete markers the key has, newest first.
using KeyModel = std::vector<const Operation*>;

// The key after `operation`, or nothing if S3 could not have given that answer. An unknown outcome counts as done.
std::optional<KeyModel> apply_to(KeyModel versions, const Operation& operation);

}  // namespace cairn::simulation
