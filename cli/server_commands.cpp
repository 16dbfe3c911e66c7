#include <CLI/CLI.hpp>
#include <boost/json.hpp>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/server/server.h"

namespace cairn::cli {
namespace {

using storage::Purpose;

struct Flags {
  std::string config;
  std::string listen;
  std::string backup;
  std::vector<std::string> drives;
  bool salvage = false;
  bool json = false;
};

Result<ServerPlan> plan_from(const Flags& flags) {
  ServerPlan plan;
  if (!flags.config.empty()) plan.settings = CAIRN_TRY_SYNC(config::load_settings(flags.config));
  if (!flags.listen.empty()) plan.settings.listen = CAIRN_TRY_SYNC(config::parse_address(flags.listen));
  log::set_level(plan.settings.log_level);

  auto& drives = plan.settings.nvme.drives;
  if (!drives.empty() && !flags.drives.empty()) {
    return fail(Errc::invalid_argument, "{} names drives, and so does the command line; name them in one place",
                flags.config);
  }
  // A machine that boots without its mounts must never serve an empty store.
  plan.purpose = drives.empty() ? Purpose::serve_or_format : Purpose::serve;
  if (flags.salvage) plan.purpose = Purpose::salvage;
  drives.insert(drives.end(), flags.drives.begin(), flags.drives.end());
  if (drives.empty()) drives.emplace_back("cairn-data");
  return plan;
}

Result<void> init(const Flags& flags) {
  ServerPlan plan = CAIRN_TRY_SYNC(plan_from(flags));
  if (plan.purpose != Purpose::serve) {
    return fail(Errc::invalid_argument, "{} names no drives; list them under tiers: nvme: drives", flags.config);
  }
  plan.purpose = Purpose::format;
  const std::string summary = CAIRN_TRY_SYNC(format_store(plan));
  if (flags.json) {
    fmt::print("{}\n",
               serialize(boost::json::object{{"drives", plan.settings.nvme.drives.size()}, {"summary", summary}}));
  } else {
    fmt::print("Formatted.\n{}Start it with: cairn server --config {}\n", summary, flags.config);
  }
  return {};
}

Result<void> restore(const Flags& flags) {
  CAIRN_TRY_SYNC(restore_metadata(CAIRN_TRY_SYNC(plan_from(flags)), flags.backup));
  if (flags.json) {
    fmt::print("{}\n", serialize(boost::json::object{{"restored", flags.backup}}));
  } else {
    fmt::print(
        "Restored. Start the server and run `cairn scrub --wait`. No space is freed until `cairn metadata accept`.\n");
  }
  return {};
}

}  // namespace

void add_server_commands(CLI::App& app, Action& chosen) {
  const auto flags = std::make_shared<Flags>();

  CLI::App* server = app.add_subcommand("server", "Serve S3 from this machine's drives");
  server->add_option("DRIVE", flags->drives, "Folders, formatted if all are empty (default: ./cairn-data)");
  server->add_option("--listen", flags->listen, "HOST:PORT (default: 127.0.0.1:9000)");
  server->add_option("--config", flags->config, "A YAML file of settings");
  server->add_flag("--salvage", flags->salvage, "Serve what is left, read-only, when too many drives are missing");
  server->footer("Example:\n  cairn server --listen 0.0.0.0:9000 /mnt/nvme{0..5}");
  server->callback([&chosen, flags] {
    chosen = [flags]() -> Result<void> { return run_server(CAIRN_TRY_SYNC(plan_from(*flags))); };
  });

  CLI::App* format = app.add_subcommand("init", "Format the empty drives that a settings file names");
  format->add_option("--config", flags->config, "A YAML file of settings")->required();
  format->add_flag("--json", flags->json, "Print JSON");
  format->footer("Example:\n  cairn init --config cairn.yaml");
  format->callback([&chosen, flags] { chosen = [flags] { return init(*flags); }; });

  CLI::App* restoring =
      app.get_subcommand("metadata")->add_subcommand("restore", "Put a backup on a stopped server's drives");
  restoring->add_option("FILE", flags->backup, "What `cairn metadata backup` wrote")->required();
  restoring->add_option("DRIVE", flags->drives, "The server's folders (default: ./cairn-data)");
  restoring->add_option("--config", flags->config, "A YAML file of settings");
  restoring->add_flag("--json", flags->json, "Print JSON");
  restoring->footer("Example:\n  cairn metadata restore monday.backup --config cairn.yaml");
  restoring->callback([&chosen, flags] { chosen = [flags] { return restore(*flags); }; });
}

}  // namespace cairn::cli
