// What must hold of a machine's folders before a store is opened on them. Blocks.
#pragma once

#include "storage/local/roster.h"

namespace cairn::storage {

enum class Purpose {
  format,           // fails if there is a store
  serve_or_format,  // formats only if there is no sign of one
  serve,
  salvage,  // takes whatever drives are left, and no empty folder
  restore,  // takes whatever drives are left, and gives up the missing ones
};

struct Opening {
  // A refusal leaves an existing store untouched.
  static Result<Opening> of(std::vector<std::filesystem::path> paths, Purpose purpose);

  std::vector<Folder> folders;  // locked
  Roster roster = {};
  std::vector<metadata::record::Membership> memberships = {};  // as the labels had them; none for a new store
};

}  // namespace cairn::storage
