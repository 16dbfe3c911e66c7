#include "cli/aws_settings.h"

#include <map>

#include "base/file.h"
#include "base/text.h"
#include "cli/environment.h"

namespace cairn::cli {
namespace {

using Values = std::map<std::string, std::string>;

constexpr size_t kMaxFileBytes = 1_MiB;

// Adds the values of one section of an AWS settings file that `values` lacks, and says whether it is there. These files
// nest settings by indentation, which INI libraries take for repeated keys; here they are skipped.
Result<bool> read_section(const char* path_variable, std::string_view default_name, const std::string& section,
                          Values& values) {
  const std::string path =
      environment(path_variable).value_or(fmt::format("{}/.aws/{}", environment("HOME").value_or(""), default_name));
  const Result<std::string> file = read_file(path, kMaxFileBytes);
  if (failed_with(file, Errc::absent)) return false;
  if (!file) return std::unexpected(file.error());

  std::string_view rest = *file;
  if (constexpr std::string_view kBom = "\xEF\xBB\xBF"; rest.starts_with(kBom)) rest.remove_prefix(kBom.size());
  bool found = false;
  for (bool inside = false, nested = false; !rest.empty();) {
    const std::string_view raw = take_until(rest, '\n');
    std::string_view line = trim(raw);
    if (line.empty() || line.starts_with('#') || line.starts_with(';') || (nested && raw.front() != line.front()))
      continue;
    if (line.starts_with('[')) {
      line.remove_prefix(1);
      found |= inside = trim(take_until(line, ']')) == section;
      nested = false;
      continue;
    }
    const std::string name = to_lower(trim(take_until(line, '=')));
    nested = trim(line).empty();
    if (inside && !nested) values.emplace(name, trim(line));
  }
  return found;
}

Result<Values> read_profile(const std::optional<std::string>& named) {
  const std::string name = named.value_or("default");
  Values values;
  bool found = CAIRN_TRY_SYNC(read_section("AWS_SHARED_CREDENTIALS_FILE", "credentials", name, values));
  found |= CAIRN_TRY_SYNC(read_section("AWS_CONFIG_FILE", "config", "profile " + name, values));
  if (name == "default") found |= CAIRN_TRY_SYNC(read_section("AWS_CONFIG_FILE", "config", name, values));
  if (named && !found) return fail(Errc::invalid_argument, "there is no AWS profile \"{}\"", name);
  return values;
}

}  // namespace

Result<wire::Endpoint> find_endpoint(const EndpointFlags& flags) {
  Values profile = CAIRN_TRY_SYNC(read_profile(flags.profile.empty() ? environment("AWS_PROFILE") : flags.profile));
  profile.emplace("endpoint_url", "http://127.0.0.1:9000");
  profile.emplace("region", "us-east-1");

  wire::Endpoint endpoint{
      .url = environment("AWS_ENDPOINT_URL_S3")
                 .value_or(environment("AWS_ENDPOINT_URL").value_or(profile["endpoint_url"])),
      .access_key = profile["aws_access_key_id"],
      .secret_key = profile["aws_secret_access_key"],
      .region = environment("AWS_REGION").value_or(environment("AWS_DEFAULT_REGION").value_or(profile["region"])),
      .ca_bundle = environment("AWS_CA_BUNDLE").value_or(profile["ca_bundle"])};
  if (!flags.endpoint_url.empty()) endpoint.url = flags.endpoint_url;
  if (const auto access_key = environment("AWS_ACCESS_KEY_ID"); access_key && flags.profile.empty()) {
    endpoint.access_key = *access_key;
    endpoint.secret_key = environment("AWS_SECRET_ACCESS_KEY").value_or("");
  }
  if (endpoint.access_key.empty() || endpoint.secret_key.empty()) {
    return fail(
        Errc::invalid_argument,
        "no keys were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or choose a profile that has them");
  }
  return endpoint;
}

}  // namespace cairn::cli
