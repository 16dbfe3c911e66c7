#include <CLI/CLI.hpp>

#include "cli/commands.h"

// jemalloc is the pool for data buffers. Fresh pages are dear, so freed ones are kept for a while, whatever their size;
// and huge pages spare direct I/O the work of pinning many small ones.
extern "C" const char* const malloc_conf =
    "dirty_decay_ms:30000,oversize_threshold:0,thp:always,background_thread:true";

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): an exception is a bug, and ends the process
  CLI::App app("An S3-compatible object store for machine-learning teams", "cairn");
  app.set_version_flag("--version", "cairn " CAIRN_VERSION);
  app.require_subcommand(1);
  cairn::cli::Action action;
  const auto add_group = [&](const char* name, const char* description, const std::string& example) {
    app.add_subcommand(name, description)->require_subcommand(1)->footer("Example:\n  " + example);
  };
  add_group("drive", "Add and drain drives", "cairn drive drain /mnt/nvme2 --wait");
  add_group("metadata", "Back up and restore the metadata", "cairn metadata backup monday.backup");
  add_group("user", "Manage users", "cairn user add vision");
  cairn::cli::add_server_commands(app, action);
  cairn::cli::add_storage_commands(app, action);
  cairn::cli::add_user_commands(app, action);
  CLI11_PARSE(app, argc, argv);

  const cairn::Result<void> done = action();
  if (!done) fmt::print(stderr, "cairn: {}\n", done.error().message);
  return done ? 0 : 1;
}
