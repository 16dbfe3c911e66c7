// A server's status, for people.
#pragma once

#include "cli/remote/remote.h"

namespace cairn::cli {

std::string status_text(const json::value& status);

// One line for each of the first few, or nothing.
std::string lost_objects_text(const json::value& status);

}  // namespace cairn::cli
