#include "placement/topology.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace cairn::placement {
namespace {

// In the order of Domain.
constexpr std::array<std::string_view, 5> kNames{"drive", "host", "rack", "power", "zone"};

}  // namespace

std::string_view name_of(Domain domain) { return kNames.at(std::to_underlying(domain)); }

std::optional<Domain> domain_named(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Domain>(found - kNames.begin());
}

std::string domain_of(const DriveInfo& drive, Domain domain) {
  switch (domain) {
    case Domain::drive:
      return fmt::format("{:016x}", std::to_underlying(drive.id));
    case Domain::host:
      return drive.location.host;
    case Domain::rack:
      return drive.location.rack;
    case Domain::power:
      return drive.location.power;
    case Domain::zone:
      return drive.location.zone;
  }
  std::unreachable();
}

}  // namespace cairn::placement
