// What the commands that talk to a server share.
#pragma once

#include <boost/json.hpp>

#include "cli/aws_settings.h"
#include "cli/commands.h"

namespace cairn::cli {

namespace json = boost::json;

// One command's options, and its server.
struct Remote {
  // `path` lies under /-/admin/. With `name`, that goes along as a parameter.
  Result<json::value> call(std::string_view method, std::string_view path,
                           std::optional<std::string_view> name = {}) const;

  // Asks for the status until `done` says so, showing what `progress` makes of each answer if in a terminal.
  Result<json::value> watch_status(const std::function<bool(const json::value&)>& done,
                                   const std::function<std::string(const json::value&)>& progress) const;

  // As JSON if that was asked for, or else as `text`.
  void print(const json::value& answer, std::string_view text) const;

  wire::Endpoint endpoint = {};
  std::string argument = {};
  bool as_json = false;
  bool wait = false;
  bool deep = false;
};

struct RemoteCommand {
  const char* group;  // null for a command of its own
  const char* name;
  const char* description;
  const char* example;
  Result<void> (*run)(const Remote&);  // may throw on an answer of another shape
  const char* argument = nullptr;
  bool can_wait = false;
  bool can_be_deep = false;
};

// The group must have been added to `app`. `command` must outlive it.
void add_remote_command(CLI::App& app, const RemoteCommand& command, Action& chosen);

inline std::string_view text_at(const json::value& object, std::string_view pointer) {
  return object.at_pointer(pointer).as_string();
}

inline uint64_t number_at(const json::value& object, std::string_view pointer) {
  return object.at_pointer(pointer).to_number<uint64_t>();
}

// Such as "1.5 GiB".
std::string size_text(uint64_t bytes);

}  // namespace cairn::cli
