// The commands of the binary. Each adds itself to the parser, and sets `chosen` if the command line names it.
#pragma once

#include <functional>

#include "base/result.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace cairn::cli {

using Action = std::function<Result<void>()>;

void add_server_commands(CLI::App& app, Action& chosen);
void add_storage_commands(CLI::App& app, Action& chosen);
void add_user_commands(CLI::App& app, Action& chosen);

}  // namespace cairn::cli
