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

  std::shared_ptr<Reader> snapshot() override { return copies_.snapshot(); }

  // Tells the mirror which drives there now are, and writes their labels. With too few, commits are refused until a
  // later call brings enough. One call at a time.
  Task<Result<void>> rearrange(MirrorLayout layout);

  // Reads every copy whole, so that a damaged one is found and replaced. Errc::corrupt if that is the last.
  Task<Result<void>> verify_copies(Pause pause) { return copies_.verify(std::move(pause)); }

  // Why commits are refused, if they are.
  std::optional<Error> read_only_cause() const;

  // Whether only a restart can end that.
  bool is_stuck() const;

  size_t sound_copies() const { return copies_.sound_copies(); }
  bool has_copy_on(DriveId drive) const { return copies_.has_copy_on(drive); }

  // Whether a batch has been committed since `rearrange` last recorded the position in the labels.
  bool ahead_of_labels() const { return ahead_of_labels_; }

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

  struct Rearrangement {
    MirrorLayout layout;
    Result<void> outcome = {};
    Waker waker = {};
  };

  Mirror(std::span<Site* const> sites, const Options& options, Recovered recovered);

  void start_working(Waiter* waiter);
  Task<> work();
  std::optional<std::vector<Waiter*>> next_group(bool mending);
  Task<> commit_group(std::span<Waiter* const> group);
  Task<> apply_rearrangement();
  void become_read_only(std::string_view cause);

  CopySet copies_;
  RowCache cache_;
  std::atomic<bool> mending_stopped_ = false;
  std::atomic<bool> ahead_of_labels_ = false;

  mutable std::mutex mutex_;
  std::deque<Waiter*> waiting_;
  Rearrangement* rearrangement_ = nullptr;
  bool working_ = false;
  std::optional<Error> read_only_cause_;  // until the next start
  std::optional<Error> pause_cause_;      // until enough drives are back
};

}  // namespace cairn::metadata
