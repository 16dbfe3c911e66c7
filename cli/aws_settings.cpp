#include "cli/aws_settings.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/environment.h"

namespace cairn::cli {
namespace {

using Sections = std::map<std::string, AwsSection>;

constexpr size_t kMaxFileBytes = 1_MiB;
constexpr std::string_view kBlanks = " \t";

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::string_view without_comment(std::string_view line) {
  for (size_t i = 0; i < line.size(); ++i) {
    if ((line[i] == '#' || line[i] == ';') && (i == 0 || kBlanks.contains(line[i - 1]))) return line.substr(0, i);
  }
  return line;
}

std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && (text.front() == '"' || text.front() == '\'') && text.back() == text.front();
  return quoted ? text.substr(1, text.size() - 2) : text;
}

bool is_name(std::string_view text) {
  return !text.empty() && !text.starts_with('-') &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == std::string_view::npos;
}

// These files nest settings by indentation, which INI libraries take for repeated keys.
class FileParser {
 public:
  Result<void> take(std::string_view raw_line) {
    const std::string_view line = trim(without_comment(raw_line));
    if (line.empty()) return {};
    if (line.starts_with('[')) return begin_section(line);
    if (section_ == nullptr) return mistake("expected a section such as [default]");

    const size_t indent = raw_line.find_first_not_of(kBlanks);
    const bool is_nested = !parent_.empty() && indent > parent_indent_;
    const size_t separator = line.find_first_of("=:");
    const std::string name = to_lower(trim(line.substr(0, separator)));
    if (separator == std::string_view::npos || !is_name(name)) {
      if (!is_nested) return mistake("expected NAME = VALUE");
      (*section_)[parent_].append(" ").append(line);
      return {};
    }
    if (is_nested && !(*section_)[parent_].empty()) return mistake("this setting is indented under another's value");
    if (name.size() > kMaxNameBytes) return mistake("the name is too long");
    if (!section_->emplace(is_nested ? parent_ + "." + name : name, unquoted(trim(line.substr(separator + 1))))
             .second) {
      return mistake("this setting is repeated; keep one");
    }
    if (!is_nested) {
      parent_ = name;
      parent_indent_ = indent;
    }
    return {};
  }

  Sections finish() { return std::move(sections_); }

 private:
  static constexpr size_t kMaxNameBytes = 256;

  static std::unexpected<Error> mistake(std::string_view what) { return fail(Errc::invalid_argument, "{}", what); }

  Result<void> begin_section(std::string_view line) {
    if (!line.contains(']')) return mistake("the section's name needs a closing ]");
    const std::string_view title = trim(line.substr(1, line.find(']') - 1));
    const std::string_view kind = title.substr(0, title.find_first_of(kBlanks));
    const std::string_view name = unquoted(trim(title.substr(kind.size())));
    section_ = &sections_[name.empty() ? std::string(kind) : fmt::format("{} {}", kind, name)];
    parent_.clear();
    return {};
  }

  Sections sections_;
  AwsSection* section_ = nullptr;
  std::string parent_;  // the latest setting that was not nested
  size_t parent_indent_ = 0;
};

Result<Sections> load_file(const char* path_variable, std::string_view default_name) {
  const std::string home = environment("HOME").value_or("");
  std::string path = environment(path_variable).value_or(fmt::format("~/.aws/{}", default_name));
  if (path.starts_with("~/")) path.replace(0, 1, home);
  const Result<std::string> text = read_file(path, kMaxFileBytes + 1);
  if (failed_with(text, Errc::absent)) return {};
  if (!text) return std::unexpected(text.error());
  if (text->size() > kMaxFileBytes) return fail(Errc::invalid_argument, "{} is larger than 1 MiB", path);
  return parse_aws_file(*text, path);
}

// The credentials file has the first word. S3's own endpoint, from the profile's services, comes before the general
// one.
Result<AwsSection> read_profile(const std::optional<std::string>& named) {
  const std::string name = named.value_or("default");
  Sections credentials = CAIRN_TRY_SYNC(load_file("AWS_SHARED_CREDENTIALS_FILE", "credentials"));
  Sections config = CAIRN_TRY_SYNC(load_file("AWS_CONFIG_FILE", "config"));
  if (name != "default" && !credentials.contains(name) && !config.contains("profile " + name)) {
    return fail(Errc::invalid_argument, "there is no AWS profile \"{}\"", name);
  }
  AwsSection profile = std::move(credentials[name]);
  profile.merge(config["profile " + name]);
  if (name == "default") profile.merge(config[name]);
  std::erase_if(profile, [](const auto& setting) { return setting.second.empty(); });
  if (profile.contains("services")) {
    const auto services = config.find("services " + profile["services"]);
    if (services == config.end()) {
      return fail(Errc::invalid_argument, "the AWS config file has no [services {}]", profile["services"]);
    }
    if (const std::string& url = services->second["s3.endpoint_url"]; !url.empty()) profile["endpoint_url"] = url;
  }
  return profile;
}

std::optional<std::string> chosen_profile(const EndpointFlags& flags) {
  if (!flags.profile.empty()) return flags.profile;
  return environment("AWS_PROFILE").or_else([] { return environment("AWS_DEFAULT_PROFILE"); });
}

}  // namespace

Result<Sections> parse_aws_file(std::string_view text, std::string_view file_name) {
  if (text.contains('\0')) return fail(Errc::invalid_argument, "{}:1: this is not UTF-8; save it as that", file_name);
  if (constexpr std::string_view kBom = "\xEF\xBB\xBF"; text.starts_with(kBom)) text.remove_prefix(kBom.size());
  FileParser parser;
  for (size_t number = 1; !text.empty(); ++number) {
    if (const Result<void> taken = parser.take(take_line(text)); !taken) {
      return fail(Errc::invalid_argument, "{}:{}: {}", file_name, number, taken.error().message);
    }
  }
  return parser.finish();
}

Result<wire::Endpoint> find_endpoint(const EndpointFlags& flags) {
  AwsSection profile = CAIRN_TRY_SYNC(read_profile(chosen_profile(flags)));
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
