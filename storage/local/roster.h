// Works out which drive each folder is, and which drives are missing. No I/O.
#pragma once

#include "base/ids.h"
#include "storage/local/survey.h"

namespace cairn::storage {

struct Roster {
  struct Present {
    size_t folder;  // its index
    DriveId id;

    bool operator==(const Present&) const = default;
  };

  record::Label label;             // the store as it now is; its drive and membership are not set
  std::vector<Present> present;    // one of each device, then a second of each, and so on
  std::vector<std::string> notes;  // what the operator should know
};

// Null if no folder belongs to a store that has ever been opened.
const record::Label* newest_label(std::span<const Folder> folders);

// A new store on all of the folders. Fails unless each is empty, or left from formatting that was cut short.
Result<Roster> roster_for_new_store(std::span<const Folder> folders);

// Fails if a folder belongs to another store, or is a copy of an earlier one.
Result<void> check_belongs(const Folder& folder, const record::Label& known, std::span<const Folder> earlier);

// Fails when too many drives are missing to know that the metadata on the others is current.
Result<void> check_enough_drives(const record::Label& known, std::span<const Folder> folders);

// The store that was last `known`, on these folders. With `take_in_empty`, an empty folder takes the place of a lost
// drive, or is added. Each labelled folder must belong.
Roster revise_roster(const record::Label& known, std::span<const Folder> folders, bool take_in_empty);

// Without those that have been written off.
size_t counted_drives(const record::Label& label);

record::Label::Member* find_member(record::Label& label, DriveId id);

}  // namespace cairn::storage
