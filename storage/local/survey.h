// Looks at the folders that a server was given, to see what each one holds. Writes nothing. Blocks.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/file.h"
#include "storage/local/label.h"

namespace cairn::storage {

struct Folder {
  enum class State { labelled, empty, absent, unusable, retired };

  std::filesystem::path path;
  State state = State::unusable;
  std::string problem = {};  // why it cannot be used
  record::Label label = {};
  uint64_t device = 0;
  uint64_t capacity_bytes = 0;
  bool has_own_file_system = false;
  bool added_while_serving = false;
  std::optional<File> lock = {};  // keeps other servers out for as long as it is open
};

// Locks and reads each folder. Fails if one is in use, is given twice, or holds a label that this release cannot read.
Result<std::vector<Folder>> examine(std::span<const std::filesystem::path> paths);

// The same for one folder, whose path is absolute. A refusal is its `problem`.
Folder examine_again(const std::filesystem::path& path);

// Whether the folder is still the one that was examined, with that drive in it.
bool still_holds(const Folder& folder, uint64_t drive);

std::filesystem::path normal_path(const std::filesystem::path& path);

}  // namespace cairn::storage
