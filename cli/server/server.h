// Assembles a server from its layers, and runs it.
#pragma once

#include "config/settings.h"
#include "storage/local/local_store.h"

namespace cairn::cli {

struct ServerPlan {
  config::Settings settings = {};
  storage::Purpose purpose = storage::Purpose::serve_or_format;
};

// Returns after SIGTERM or SIGINT, once the requests under way have been answered.
Result<void> run_server(const ServerPlan& plan);

// Returns a description of the new store.
Result<std::string> format_store(const ServerPlan& plan);

// No server may be using the drives.
Result<void> restore_metadata(const ServerPlan& plan, const std::filesystem::path& backup);

}  // namespace cairn::cli
