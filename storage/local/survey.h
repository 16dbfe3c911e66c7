// Looks at the folders that a server was given, and works out which drive each one is. Writes nothing. Blocks.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/file.h"
#include "base/ids.h"
#include "storage/local/label.h"

namespace cairn::storage {

struct Folder {
  enum class State { labelled, empty, absent, unusable };

  std::filesystem::path path;
  State state = State::unusable;
  std::string problem = {};  // why it is absent or unusable
  record::Label label = {};
  uint64_t device = 0;
  uint64_t capacity_bytes = 0;
  bool has_own_file_system = false;
  std::optional<File> lock = {};  // keeps other servers out for as long as it is open
};

// Locks and reads each folder. Fails if one is in use, is given twice, or holds a label that this release cannot read.
Result<std::vector<Folder>> examine(std::span<const std::filesystem::path> paths);

struct Roster {
  struct Present {
    const Folder* folder;
    DriveId id;
  };

  record::Label label;  // the store as it now is; its drive and membership are not set
  std::vector<Present> present;
  std::vector<metadata::record::Membership> memberships;  // as the labels had them
  std::vector<std::string> notes;                         // what the operator should know
};

// Whether no folder belongs to a store that has ever been opened.
bool is_unformatted(std::span<const Folder> folders);

// A new store on all of the folders. Fails unless each is empty, or left from formatting that was cut short.
Result<Roster> roster_for_new_store(std::span<const Folder> folders);

// The store that the labels describe. Empty folders take the places of lost drives, or are added. Fails when too many
// drives are missing to know that the metadata is current; with `salvage` it takes what is there, and no empty folder.
Result<Roster> roster_for_existing_store(std::span<const Folder> folders, bool salvage);

}  // namespace cairn::storage
