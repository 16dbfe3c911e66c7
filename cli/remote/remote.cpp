#include "cli/remote/remote.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <thread>

#include "wire/s3/uri.h"

namespace cairn::cli {
namespace {

constexpr std::chrono::milliseconds kLeastPollInterval{250};

Result<void> run(const RemoteCommand& command, const EndpointFlags& flags, Remote remote) {
  remote.endpoint = CAIRN_TRY_SYNC(find_endpoint(flags));
  try {
    return command.run(remote);
  } catch (const std::exception&) {
    return fail(Errc::io, "the answer from {} is not what was expected; is it a cairn server?", remote.endpoint.url);
  }
}

}  // namespace

Result<json::value> Remote::call(std::string_view method, std::string_view path,
                                 std::optional<std::string_view> name) const {
  std::string target = fmt::format("/-/admin/{}", path);
  if (name) target += "?name=" + wire::uri_encoded(*name, wire::Slash::encode);
  std::string answer;
  CAIRN_TRY_SYNC(wire::call_endpoint(endpoint, method, target, [&](std::string_view bytes) {
    answer += bytes;
    return Result<void>();
  }));
  return json::parse(answer);
}

Result<json::value> Remote::watch_status(const std::function<bool(const json::value&)>& done,
                                         const std::function<std::string(const json::value&)>& progress) const {
  const bool in_terminal = isatty(STDERR_FILENO) != 0;
  while (true) {
    const auto began = std::chrono::steady_clock::now();
    json::value status = CAIRN_TRY_SYNC(call("GET", "status"));
    const bool is_done = done(status);
    if (in_terminal) fmt::print(stderr, "\r\x1b[K{}", is_done ? "" : progress(status));
    if (is_done) return status;
    // On a large store a status is real work, which must not crowd out what is being waited for.
    std::this_thread::sleep_for(kLeastPollInterval + 10 * (std::chrono::steady_clock::now() - began));
  }
}

void Remote::print(const json::value& answer, std::string_view text) const {
  fmt::print("{}", as_json ? serialize(answer) + "\n" : std::string(text));
}

void add_remote_command(CLI::App& app, const RemoteCommand& command, Action& chosen) {
  const auto flags = std::make_shared<EndpointFlags>();
  const auto remote = std::make_shared<Remote>();
  CLI::App* parent = command.group != nullptr ? app.get_subcommand(command.group) : &app;
  CLI::App* parser = parent->add_subcommand(command.name, command.description);
  if (command.argument != nullptr) parser->add_option(command.argument, remote->argument)->required();
  if (command.can_be_deep)
    parser->add_flag("--deep", remote->deep, "Also check parity, and the metadata against the drives");
  if (command.can_wait) parser->add_flag("--wait", remote->wait, "Return when it is done");
  parser->add_flag("--json", remote->as_json, "Print JSON");
  parser->add_option("--endpoint-url", flags->endpoint_url, "The server, in place of AWS_ENDPOINT_URL");
  parser->add_option("--profile", flags->profile, "The AWS profile, in place of AWS_PROFILE");
  parser->footer(fmt::format("Example:\n  {}", command.example));
  parser->callback([&chosen, &command, flags, remote] {
    chosen = [&command, flags, remote] { return run(command, *flags, *remote); };
  });
}

std::string size_text(uint64_t bytes) {
  auto size = static_cast<double>(bytes);
  for (const std::string_view unit : {"B", "KiB", "MiB", "GiB", "TiB"}) {
    if (size < 1024) return fmt::format("{:.{}f} {}", size, unit == "B" ? 0 : 1, unit);
    size /= 1024;
  }
  return fmt::format("{:.1f} PiB", size);
}

}  // namespace cairn::cli
