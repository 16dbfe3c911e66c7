#include "placement/layout.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>

namespace cairn::placement {
namespace {

Result<void> check_ids_differ(std::span<const DriveInfo> drives) {
  std::unordered_set<DriveId> seen;
  for (const DriveInfo& drive : drives) {
    if (!seen.insert(drive.id).second) {
      return fail(Errc::invalid_argument, "drive {} is listed twice", domain_of(drive, Domain::drive));
    }
  }
  return {};
}

Result<std::vector<DriveSet>> sort_into_domains(std::span<const DriveInfo> drives, Rule rule) {
  std::map<std::string, DriveSet> by_name;
  for (uint32_t position = 0; position < drives.size(); ++position) {
    const std::string name = domain_of(drives[position], rule.survive);
    if (name.empty() && rule.parity_shards > 0) {
      return fail(Errc::invalid_argument, "the tier must survive the loss of a {0} domain, but drive {1} names no {0}",
                  name_of(rule.survive), domain_of(drives[position], Domain::drive));
    }
    by_name[name].push_back(position);
  }

  std::vector<DriveSet> domains;
  domains.reserve(by_name.size());
  for (auto& [name, members] : by_name) domains.push_back(std::move(members));
  return domains;
}

}  // namespace

Result<Layout> Layout::make(std::vector<DriveInfo> drives, Rule rule) {
  const std::string code = fmt::format("{}+{}", rule.data_shards, rule.parity_shards);
  if (rule.data_shards < 1 || rule.parity_shards < 0) {
    return fail(Errc::invalid_argument, "{} is not a code: it takes 1 or more data shards and 0 or more parity", code);
  }
  if (drives.size() < rule.shards()) {
    return fail(Errc::invalid_argument, "code {} needs {} drives, but the tier has {}; add drives or use fewer shards",
                code, rule.shards(), drives.size());
  }
  CAIRN_TRY_SYNC(check_ids_differ(drives));
  auto domains = CAIRN_TRY_SYNC(sort_into_domains(drives, rule));

  size_t room = 0;
  for (const DriveSet& domain : domains) room += std::min(domain.size(), rule.max_shards_per_domain());
  if (room < rule.shards()) {
    return fail(Errc::invalid_argument,
                "code {0} cannot survive the loss of a {1} domain: each may hold {2} of its {3} shards, so the {4} "
                "here can take only {5}; add {1} domains, or use more parity or fewer data shards",
                code, name_of(rule.survive), rule.parity_shards, rule.shards(), domains.size(), room);
  }
  return Layout{rule, std::move(drives), std::move(domains)};
}

}  // namespace cairn::placement
