// Checks the metadata against the segments, and the segments against the metadata. It only reports: what cannot be
// explained is left alone.
#pragma once

#include <functional>

#include "metadata/store.h"
#include "storage/tier.h"
#include "storage/upkeep/pacer.h"

namespace cairn::storage {

Task<Result<void>> cross_check(metadata::Store& store, const Tier& tier, Pacer& pacer,
                               std::function<void(std::string finding)> report);

}  // namespace cairn::storage
