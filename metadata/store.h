// The ordered, transactional store that holds every name and record. Safe to use from any event loop.
#pragma once

#include <memory>
#include <span>

#include "base/async/task.h"
#include "base/result.h"
#include "metadata/batch.h"
#include "metadata/rows.h"

namespace cairn::metadata {

// Reads see every commit that returned before they began, and none that is not yet durable.
class Reader {
 public:
  virtual ~Reader() = default;

  // An absent key is a row that does not exist. An error says nothing about the key.
  virtual Task<Result<Row>> get(std::string_view key) = 0;

  // A page of up to `limit` rows for each range, all from one snapshot.
  virtual Task<Result<std::vector<Page>>> scan_together(std::span<const Range> ranges, size_t limit) = 0;

  Task<Result<Page>> scan(Range range, size_t limit) {
    co_return std::move(CAIRN_TRY(co_await scan_together({&range, 1}, limit)).front());
  }
};

class Store : public Reader {
 public:
  // Commits are serialisable. Returns the revision of the written keys once they are durable and visible.
  // Errc::conflict: a precondition did not hold. Errc::outcome_unknown: the batch may yet prove to be committed, so
  // free nothing that it refers to. After any other error, nothing has changed.
  virtual Task<Result<Revision>> commit(Batch batch) = 0;

  // Sees the store as it is now, for as long as it is held. It must not outlive the store.
  virtual std::shared_ptr<Reader> snapshot() = 0;
};

}  // namespace cairn::metadata
