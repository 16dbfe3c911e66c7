// Where drives are, and which of them can fail together. Plain values, for any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"

namespace cairn::placement {

// A kind of thing whose failure takes all of its drives at once.
enum class Domain { drive, host, rack, power, zone };

std::string_view name_of(Domain domain);
std::optional<Domain> domain_named(std::string_view name);

// Drives with the same name in a field fail together, whatever their other fields say: a rack may have two power
// feeds, and a feed many racks. So names must be unique across the store. An empty name means unknown.
struct Location {
  std::string zone = {};
  std::string power = {};
  std::string rack = {};
  std::string host = {};
};

struct DriveInfo {
  DriveId id;
  Location location = {};
  uint64_t capacity_bytes;
};

// The name of the host, rack, power feed or zone that holds `drive`. For Domain::drive, its id in hexadecimal.
std::string domain_of(const DriveInfo& drive, Domain domain);

}  // namespace cairn::placement
