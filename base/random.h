// Randomness that no one can predict, for secrets and for the identity of stores and drives.
#pragma once

#include <cstdint>
#include <string>

namespace cairn {

std::string secure_random_bytes(size_t count);
uint64_t secure_random_number();

}  // namespace cairn
