// One seeded run of the whole store: clients, background jobs, faults and power cuts, and then an audit.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cairn::simulation {

using Tally = std::map<std::string, uint64_t>;

struct Report {
  std::vector<std::string> problems;
  std::string history;
  Tally tally;  // how often each thing happened that a run is meant to try
};

// The same seed gives the same report.
Report simulate(uint64_t seed);

}  // namespace cairn::simulation
