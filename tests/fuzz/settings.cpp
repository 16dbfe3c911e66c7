// The parsers of files that people write.

#include "config/settings.h"

#include "base/text.h"
#include "cli/aws_settings.h"
#include "config/units.h"
#include "tests/fuzz/targets.h"

namespace cairn::fuzz {
namespace {

void check_names_a_line(const Error& error, const std::string& file) {
  std::string_view message = error.message;
  CAIRN_CHECK(error.code == Errc::invalid_argument && take_until(message, ':') == file);
  CAIRN_CHECK(parse_number<unsigned>(take_until(message, ':')) >= 1U);
}

}  // namespace

// A mistake names its line, and how lines end makes no difference.
void aws_file(std::string_view input) {
  const auto sections = cli::parse_aws_file(input, "config");
  if (!sections) check_names_a_line(sections.error(), "config");
  if (input.contains('\r')) return;
  for (const std::string_view line_end : {"\r", "\r\n", " \n\n# note\n"}) {
    std::string text;
    for (std::string_view rest = input; !rest.empty();) text.append(take_until(rest, '\n')).append(line_end);
    const auto again = cli::parse_aws_file(text, "config");
    CAIRN_CHECK(sections ? again == *sections : !again);
  }
}

// A mistake names its line, and what is accepted can be run.
void settings(std::string_view input) {
  const std::filesystem::path file = scratch_file("cairn.yaml", input);
  const auto loaded = config::load_settings(file);
  if (!loaded) {
    check_names_a_line(loaded.error(), file);
    return;
  }
  for (const auto& drive : loaded->nvme.drives) CAIRN_CHECK(drive.is_absolute());
  for (const std::string& domain : loaded->domains) CAIRN_CHECK(config::parse_host_name(domain) == domain);
  if (const auto& code = loaded->nvme.code) CAIRN_CHECK(code->data_shards > 0 && code->parity_shards >= 0);
  CAIRN_CHECK(loaded->threads != 0U && loaded->limits.connections > 0 && loaded->limits.idle.count() > 0);
  CAIRN_CHECK(!loaded->region.empty() && !loaded->listen.host.empty());
}

// A value comes back in its plainest form, sizes ignore letter case, and durations add up.
void units(std::string_view input) {
  if (const auto bytes = config::parse_bytes(input)) {
    CAIRN_CHECK(config::parse_bytes(std::to_string(*bytes)) == *bytes);
    CAIRN_CHECK(config::parse_bytes(to_lower(input)) == *bytes);
  }
  if (const auto time = config::parse_duration(input); time && input != "0") {
    CAIRN_CHECK(config::parse_duration(fmt::format("{}ms", time->count())) == *time);
    CAIRN_CHECK(config::parse_duration(fmt::format("{0} {0}", input)).value_or(2 * *time) == 2 * *time);
  }
  if (const auto count = config::parse_count(input, 1, 1000)) CAIRN_CHECK(parse_number<int>(input) == *count);
  if (const auto address = config::parse_address(input)) {
    const std::string& host = address->host;
    const std::string text = fmt::format("{}:{}", host.contains(':') ? "[" + host + "]" : host, address->port);
    CAIRN_CHECK(config::parse_address(text) == *address);
  }
}

}  // namespace cairn::fuzz
