// Changes that take effect together, and the conditions on which they do.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "metadata/rows.h"

namespace cairn::metadata {

struct Batch {
  struct Write {
    std::string key;
    std::optional<std::string> value;  // nothing erases the key
  };

  struct Precondition {
    std::string key;
    Revision revision;
  };

  // Of several writes to one key, the last counts.
  void put(std::string key, std::string value) { writes.push_back({std::move(key), std::move(value)}); }
  void erase(std::string key) { writes.push_back({std::move(key), std::nullopt}); }

  // The key must be at `revision`, which may be kAbsent.
  void require(std::string key, Revision revision) { preconditions.push_back({std::move(key), revision}); }

  // The range must hold no key but those that this batch writes or erases.
  void require_no_others(Range range) { exclusive_ranges.push_back(std::move(range)); }

  std::vector<Write> writes;
  std::vector<Precondition> preconditions;
  std::vector<Range> exclusive_ranges;
};

}  // namespace cairn::metadata
