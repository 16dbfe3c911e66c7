#include "base/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace cairn::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("cairn", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("time=%Y-%m-%dT%T.%eZ level=%l %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

void write(spdlog::level::level_enum level, std::string_view event, Fields fields) {
  if (!logger().should_log(level)) return;
  std::string line = fmt::format("msg={:?}", event);
  for (const Field& field : fields) line += fmt::format(" {}={:?}", field.name, field.value);
  logger().log(level, line);
}

}  // namespace

bool Throttle::allows() {
  const auto second = floor<std::chrono::seconds>(std::chrono::steady_clock::now().time_since_epoch()).count();
  return last_second_.exchange(second) != second;
}

void set_level(const std::string& level) { logger().set_level(spdlog::level::from_str(level)); }
bool debug_enabled() { return logger().should_log(spdlog::level::debug); }

void debug(std::string_view event, Fields fields) { write(spdlog::level::debug, event, fields); }
void info(std::string_view event, Fields fields) { write(spdlog::level::info, event, fields); }
void warning(std::string_view event, Fields fields) { write(spdlog::level::warn, event, fields); }
void error(std::string_view event, Fields fields) { write(spdlog::level::err, event, fields); }

}  // namespace cairn::log
