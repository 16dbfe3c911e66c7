// Root's keys: from the environment, or generated once and kept on the drives.
#pragma once

#include <filesystem>

#include "gateway/auth/users.h"

namespace cairn::cli {

// In the format of AWS's credentials files, and readable only by its owner.
inline constexpr std::string_view kCredentialsFile = "credentials";

// Nothing if neither variable is set.
Result<std::optional<gateway::KeyPair>> root_keys_from_environment();

// Writes the file to each drive that takes it, and returns the first. The metadata holds the original.
Result<std::filesystem::path> write_credentials(const gateway::KeyPair& keys,
                                                std::span<const std::filesystem::path> drives);

}  // namespace cairn::cli
