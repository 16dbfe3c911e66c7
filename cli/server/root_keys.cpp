#include "cli/server/root_keys.h"

#include <algorithm>

#include "base/file.h"
#include "cli/environment.h"

namespace cairn::cli {

namespace fs = std::filesystem;

Result<std::optional<gateway::KeyPair>> root_keys_from_environment() {
  constexpr size_t kLeastSecretBytes = 8;
  const auto access_key = environment("CAIRN_ROOT_ACCESS_KEY");
  const auto secret_key = environment("CAIRN_ROOT_SECRET_KEY");
  if (!access_key && !secret_key) return std::nullopt;
  if (!access_key || !secret_key) {
    return fail(Errc::invalid_argument, "set both CAIRN_ROOT_ACCESS_KEY and CAIRN_ROOT_SECRET_KEY, or neither");
  }
  // These would end the key inside an Authorization header.
  if (std::ranges::any_of(*access_key, [](unsigned char c) { return c <= ' ' || c == '/' || c == ':' || c == ','; })) {
    return fail(Errc::invalid_argument, "CAIRN_ROOT_ACCESS_KEY may hold no white space, slash, colon or comma");
  }
  if (secret_key->size() < kLeastSecretBytes ||
      std::ranges::any_of(*secret_key, [](unsigned char c) { return c < ' '; })) {
    return fail(Errc::invalid_argument, "CAIRN_ROOT_SECRET_KEY needs at least {} characters, and no line break",
                kLeastSecretBytes);
  }
  return gateway::KeyPair{*access_key, *secret_key};
}

Result<fs::path> write_credentials(const gateway::KeyPair& keys, std::span<const fs::path> drives) {
  const std::string content =
      fmt::format("[default]\naws_access_key_id = {}\naws_secret_access_key = {}\n", keys.access_key, keys.secret_key);
  Result<fs::path> first = fail(Errc::unavailable, "there is no drive to keep root's keys on");
  for (const fs::path& drive : drives) {
    const fs::path path = drive / kCredentialsFile;
    const bool is_current = read_file(path, content.size() + 1).value_or("") == content;
    const Result<void> written = is_current ? Result<void>() : replace_file(path, content);
    if (!first) first = written ? Result<fs::path>(path) : std::unexpected(written.error());
  }
  return first;
}

}  // namespace cairn::cli
