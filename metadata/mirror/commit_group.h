// Merges waiting batches into one write, as if they had been committed one after another.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "metadata/mirror/engine.h"

namespace cairn::metadata {

// Used from one event loop, while nothing else writes to the store.
class CommitGroup {
 public:
  explicit CommitGroup(Reader& committed) : committed_(committed) {}

  // Takes in the writes of `batch`, which must outlive the group, if its preconditions hold after the batches taken
  // so far. Errc::conflict if they do not.
  Task<Result<void>> add(const Batch& batch, Revision revision);

  // The last state of each written key.
  const std::vector<Change>& changes() const { return changes_; }

 private:
  Task<Result<Revision>> revision_of(std::string_view key);
  Task<Result<bool>> holds_others(const Range& range, const Batch& batch);

  Reader& committed_;
  std::vector<Change> changes_;
  boost::unordered_flat_map<std::string_view, size_t, std::hash<std::string_view>> place_of_key_;
};

}  // namespace cairn::metadata
