// The space that keeps a full drive able to start, delete and compact.
#pragma once

#include <algorithm>
#include <filesystem>

#include "base/bytes.h"

namespace cairn::storage {

// New data may not take this.
inline uint64_t reserve_bytes(uint64_t capacity_bytes) { return std::clamp(capacity_bytes / 100, 128_MiB, 4_GiB); }

// Other programs respect no reserve. So a file holds some space, and is given up when the file system has no other and
// made again once it has. Blocks; a failure leaves things as they were.
void tend_ballast(const std::filesystem::path& drive);

}  // namespace cairn::storage
