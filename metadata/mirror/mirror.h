// The store of one machine: the same batches, in the same order, on one copy more than the drives that may be lost.
#pragma once

#include <deque>

#include "base/async/executor.h"
#include "metadata/mirror/copy_set.h"
#include "metadata/mirror/row_cache.h"

namespace cairn::metadata {

// Safe to use from any event loop. The loop of the commit that finds the mirror idle does the writing until it is idle
// again, so a lone commit crosses no loop, and commits that arrive during a flush share the next one.
class Mirror final : public Store {
 public:
  struct Options {
    MirrorShape shape;
    bool read_only = false;
    uint64_t row_cache_bytes = 16 << 20;
  };

  // `sites` are the drives that are present, best place for a copy first, and outlive the mirror. `labels` is what
  // their labels hold; the caller has checked that there are enough. With too few drives to write, it opens read-only.
  static Task<Result<std::unique_ptr<Mirror>>> open(std::vector<Site*> sites, std::vector<record::Membership> labels,
                                                    Options options);

  Task<Result<Row>> get(std::string_view key) override;
  Task<Result<std::vector<Page>>> scan_together(std::span<const Range> ranges, size_t limit) override;
  Task<Result<Revision>> commit(Batch batch) override;

  // Why commits are refused, if they are.
  std::optional<Error> read_only_cause() const;

  size_t sound_copies() const { return copies_.sound_copies(); }

  // Begins to replace any copy that has failed or is missing. Commits do so too; call this now and then for a store
  // that is only read.
  void start_mending() { start_working(nullptr); }

  // Leaves any refilling to the next start, so that the event loops can finish.
  void stop_mending() { mending_stopped_ = true; }

 private:
  struct Waiter {
    const Batch& batch;
    Result<Revision> outcome = {};
    Waker waker = {};
  };

  Mirror(std::span<Site* const> sites, const Options& options, Recovered recovered);

  void start_working(Waiter* waiter);
  Task<> work();
  std::optional<std::vector<Waiter*>> next_group(bool mending);
  Task<> commit_group(std::span<Waiter* const> group);
  void become_read_only(std::string_view cause);

  CopySet copies_;
  RowCache cache_;
  std::atomic<bool> mending_stopped_ = false;

  mutable std::mutex mutex_;
  std::deque<Waiter*> waiting_;
  bool working_ = false;
  std::optional<Error> read_only_cause_;
};

}  // namespace cairn::metadata
