// The part that all listings share: walks keys in order, and rolls those that hold the delimiter up into prefixes.
#pragma once

#include <functional>

#include "metadata/store.h"

namespace cairn::objects {

struct ListQuery {
  std::string_view prefix = {};
  std::string_view delimiter = {};
  std::string_view after = {};  // a key, or a prefix that an earlier page ended with
  size_t limit = 1000;          // on entries and prefixes together
};

struct ListEnd {
  std::vector<std::string> prefixes;
  size_t count = 0;  // of entries and prefixes
  bool truncated = false;
  std::string last;  // the last key or prefix
  bool last_is_prefix = false;
};

// Rows whose keys are `table`, an object's key, and perhaps a NUL and more.
struct WalkedTable {
  std::string table;
  std::optional<std::string> resume_at = {};  // a row's key within the key `after`, if that is not finished with
};

struct WalkedRow {
  size_t table;  // its index
  std::string_view key;
  std::string_view suffix;  // what follows the NUL
  std::string_view value;
};

// Visits the rows of all the tables as one sequence. `visit` says whether the row counts as an entry.
Task<Result<ListEnd>> walk_keys(metadata::Reader& store, std::vector<WalkedTable> tables, const ListQuery& query,
                                std::function<Result<bool>(const WalkedRow&)> visit);

}  // namespace cairn::objects
