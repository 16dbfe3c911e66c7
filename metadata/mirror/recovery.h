// Decides, at start-up, which copies of the metadata can be trusted.
#pragma once

#include <atomic>

#include "metadata/mirror/engine.h"

namespace cairn::metadata {

struct Copy {
  Copy(Site& its_site, uint64_t its_number, std::shared_ptr<Engine> its_engine)
      : site(its_site), number(its_number), engine(std::move(its_engine)) {}

  Site& site;
  uint64_t number;
  std::shared_ptr<Engine> engine;
  std::atomic<bool> failed = false;
  std::atomic<bool> orphaned = false;  // its drive has gone, so what it takes is not durable
};

using Copies = std::vector<std::shared_ptr<Copy>>;

struct Recovered {
  uint64_t generation = 0;  // the highest in any label; 0 for a store that has never been opened
  record::Position position = {};
  Copies copies = {};  // all at `position`
};

// Finds the longest sound copy of the newest generation in `labels`, and the copies that equal it. With
// OpenMode::read_write, a copy that missed only the last batch is given it. Deletes nothing.
Task<Result<Recovered>> recover(std::span<Site* const> sites, std::span<const record::Membership> labels,
                                OpenMode mode);

}  // namespace cairn::metadata
