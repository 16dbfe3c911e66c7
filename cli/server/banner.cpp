#include "cli/server/banner.h"

namespace cairn::cli {
namespace {

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@";
  if (text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

std::string describe_store(storage::LocalStore& store) {
  const placement::Rule& rule = store.tier().rule();
  std::string survives = "survives no loss of a drive";
  if (rule.parity_shards > 0) {
    survives = "survives the loss of " + (rule.survive == placement::Domain::drive
                                              ? "any " + counted(rule.parity_shards, "drive")
                                              : fmt::format("a {}", name_of(rule.survive)));
  }
  std::string text = fmt::format("  nvme: {}+{} on {}; {}\n", rule.data_shards, rule.parity_shards,
                                 counted(store.roster().label.members_size(), "drive"), survives);
  for (const std::string& note : store.roster().notes) text += fmt::format("  note: {}\n", note);
  if (const auto cause = store.metadata().read_only_cause()) text += fmt::format("  note: {}\n", cause->message);
  return text;
}

std::string describe_access(std::string_view url, std::string_view region,
                            const std::optional<std::filesystem::path>& credentials) {
  std::string text = fmt::format("To connect:\n  export AWS_ENDPOINT_URL={} AWS_DEFAULT_REGION={}\n", shell_word(url),
                                 shell_word(region));
  if (credentials)
    return text + fmt::format("  export AWS_SHARED_CREDENTIALS_FILE={}\n", shell_word(credentials->string()));
  return text + "  export AWS_ACCESS_KEY_ID=$CAIRN_ROOT_ACCESS_KEY AWS_SECRET_ACCESS_KEY=$CAIRN_ROOT_SECRET_KEY\n";
}

}  // namespace cairn::cli
