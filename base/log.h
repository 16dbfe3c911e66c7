// Structured logs: one logfmt line an event, on standard error. Safe to use from any thread.
#pragma once

#include <fmt/format.h>

#include <atomic>
#include <initializer_list>
#include <string>
#include <string_view>

namespace cairn::log {

struct Field {
  template <class T>
  Field(std::string_view field_name, const T& field_value) : name(field_name), value(fmt::to_string(field_value)) {}

  std::string_view name;
  std::string value;  // may be a user's text: it is quoted and escaped
};

using Fields = std::initializer_list<Field>;

// Keeps an event that can recur with every request to one line a second.
class Throttle {
 public:
  bool allows();

 private:
  std::atomic<int64_t> last_second_ = -1;
};

// One of debug, info, warning, error and off.
void set_level(const std::string& level);
bool debug_enabled();

void debug(std::string_view event, Fields fields = {});
void info(std::string_view event, Fields fields = {});
void warning(std::string_view event, Fields fields = {});
void error(std::string_view event, Fields fields = {});

}  // namespace cairn::log
