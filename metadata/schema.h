// The version of the key layout and the records as a whole.
#pragma once

#include "metadata/store.h"

namespace cairn::metadata {

inline constexpr uint32_t kSchemaVersion = 1;

// Stamps a new store, and refuses one that a later release wrote.
Task<Result<void>> check_schema(Store& store);

}  // namespace cairn::metadata
