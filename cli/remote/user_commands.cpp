#include "cli/remote/remote.h"

namespace cairn::cli {
namespace {

Result<void> add_user(const Remote& remote) {
  const json::value user = CAIRN_TRY_SYNC(remote.call("POST", "users", remote.argument));
  remote.print(user, fmt::format("access_key: {}\nsecret_key: {}\n", text_at(user, "/access_key"),
                                 text_at(user, "/secret_key")));
  return {};
}

Result<void> list_users(const Remote& remote) {
  const json::value answer = CAIRN_TRY_SYNC(remote.call("GET", "users"));
  std::string text;
  for (const json::value& user : answer.at("users").as_array()) {
    text += fmt::format("{}  {}\n", text_at(user, "/access_key"), text_at(user, "/name"));
  }
  remote.print(answer, text);
  return {};
}

Result<void> remove_user(const Remote& remote) {
  remote.print(CAIRN_TRY_SYNC(remote.call("DELETE", "users", remote.argument)),
               fmt::format("removed {}\n", remote.argument));
  return {};
}

constexpr auto kUserCommands = std::to_array<RemoteCommand>({
    {"user", "add", "Add a user, and print their keys. The secret is shown only now", "cairn user add vision", add_user,
     "NAME"},
    {"user", "list", "List the users and their access keys", "cairn user list --json", list_users},
    {"user", "remove", "Remove a user who owns no bucket", "cairn user remove vision", remove_user, "NAME"},
});

}  // namespace

void add_user_commands(CLI::App& app, Action& chosen) {
  for (const RemoteCommand& command : kUserCommands) add_remote_command(app, command, chosen);
}

}  // namespace cairn::cli
