// Made-up hardware for the placement tests.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "placement/topology.h"

namespace cairn::placement {

// Racks of the given sizes, with two drives to a host. Racks take turns among three zones, and hosts among four power
// feeds. A drive's id is its position.
inline std::vector<DriveInfo> racks_of(const std::vector<size_t>& sizes) {
  std::vector<DriveInfo> drives;
  for (size_t rack = 0; rack < sizes.size(); ++rack) {
    for (size_t slot = 0; slot < sizes[rack]; ++slot) {
      const Location location{.zone = std::to_string(rack % 3),
                              .power = std::to_string((rack + slot / 2) % 4),
                              .rack = std::to_string(rack),
                              .host = std::to_string(rack) + "-" + std::to_string(slot / 2)};
      drives.push_back({DriveId{drives.size()}, location, 1000_GiB});
    }
  }
  return drives;
}

inline std::vector<DriveInfo> equal_racks(size_t racks, size_t drives_each) {
  return racks_of(std::vector(racks, drives_each));
}

}  // namespace cairn::placement
