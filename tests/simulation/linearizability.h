// Checks that each key's operations could have happened one at a time, each between its beginning and its end.
#pragma once

#include "tests/simulation/history.h"

namespace cairn::simulation {

// One line for each key for which no such order agrees with the model. Every key begins absent.
std::vector<std::string> check_linearizability(const std::deque<Operation>& operations);

}  // namespace cairn::simulation
