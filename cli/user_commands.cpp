#include <CLI/CLI.hpp>
#include <boost/json.hpp>

#include "cli/aws_settings.h"
#include "cli/commands.h"
#include "wire/s3/uri.h"

namespace cairn::cli {
namespace {

namespace json = boost::json;

struct Flags {
  EndpointFlags endpoint;
  std::string name;
  bool json = false;
};

struct UserCommand {
  const char* name;
  const char* description;
  const char* example;
  std::string_view method;
  void (*print)(const json::value& answer);
};

std::string_view text(const json::value& object, std::string_view field) { return object.at(field).as_string(); }

void print_added(const json::value& user) {
  fmt::print("access_key: {}\nsecret_key: {}\n", text(user, "access_key"), text(user, "secret_key"));
}

void print_list(const json::value& answer) {
  for (const json::value& user : answer.at("users").as_array()) {
    fmt::print("{}  {}\n", text(user, "access_key"), text(user, "name"));
  }
}

void print_removed(const json::value& answer) { fmt::print("removed {}\n", text(answer, "removed")); }

constexpr auto kCommands = std::to_array<UserCommand>({
    {"add", "Add a user, and print their keys. The secret is shown only now", "cairn user add vision", "POST",
     print_added},
    {"list", "List the users and their access keys", "cairn user list --json", "GET", print_list},
    {"remove", "Remove a user who owns no bucket", "cairn user remove vision", "DELETE", print_removed},
});

Result<void> run(const UserCommand& command, const Flags& flags) {
  const wire::Endpoint endpoint = CAIRN_TRY_SYNC(find_endpoint(flags.endpoint));
  std::string target = "/-/admin/users";
  if (command.method != "GET") target += "?name=" + wire::uri_encoded(flags.name, wire::Slash::encode);
  const std::string answer = CAIRN_TRY_SYNC(wire::call_endpoint(endpoint, command.method, target));
  try {
    const json::value parsed = json::parse(answer);
    flags.json ? fmt::print("{}\n", answer) : command.print(parsed);
    return {};
  } catch (const std::exception&) {
    return fail(Errc::io, "the answer from {} is not what was expected; is it a cairn server?", endpoint.url);
  }
}

}  // namespace

void add_user_commands(CLI::App& app, Action& chosen) {
  CLI::App* user = app.add_subcommand("user", "Manage users, with root's keys")->require_subcommand(1);
  user->footer("Example:\n  cairn user add vision");
  const auto flags = std::make_shared<Flags>();
  for (const UserCommand& command : kCommands) {
    CLI::App* parser = user->add_subcommand(command.name, command.description);
    if (command.method != "GET") parser->add_option("NAME", flags->name, "The user's name")->required();
    parser->add_flag("--json", flags->json, "Print JSON");
    parser->add_option("--endpoint-url", flags->endpoint.endpoint_url, "The server, in place of AWS_ENDPOINT_URL");
    parser->add_option("--profile", flags->endpoint.profile, "The AWS profile, in place of AWS_PROFILE");
    parser->footer(fmt::format("Example:\n  {}", command.example));
    parser->callback([&chosen, &command, flags] { chosen = [&command, flags] { return run(command, *flags); }; });
  }
}

}  // namespace cairn::cli
