// A second opinion on parity: Jerasure, given Coder's matrix. It shares no arithmetic with ISA-L and is ten times
// slower, so it is for tests and deep scrubs. Any thread may call it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "erasure/code.h"

namespace cairn::erasure {

// Has the contract of Coder::encode, and must give the same bytes.
void reference_encode(Code code, std::span<const uint8_t* const> data, std::span<uint8_t* const> parity, size_t bytes);

}  // namespace cairn::erasure
