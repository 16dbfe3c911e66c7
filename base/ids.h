// Identifiers that several layers share. None is ever reused within a store.
#pragma once

#include <cstdint>
#include <utility>

namespace cairn {

enum class StoreId : uint64_t {};
enum class DriveId : uint64_t {};

}  // namespace cairn
