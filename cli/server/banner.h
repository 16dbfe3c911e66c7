// What the server tells the person who starts it.
#pragma once

#include <optional>

#include "storage/local/local_store.h"

namespace cairn::cli {

// The code, what it survives, and any notes on the drives. Each line ends with a line break.
std::string describe_store(storage::LocalStore& store);

// Shell lines for a client. No secret is among them: they may end up in a log.
std::string describe_access(std::string_view url, std::string_view region,
                            const std::optional<std::filesystem::path>& credentials);

}  // namespace cairn::cli
