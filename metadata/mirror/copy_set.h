// The copies that are in step, and the labels that say which they are.
#pragma once

#include <mutex>

#include "base/async/executor.h"
#include "metadata/mirror/recovery.h"

namespace cairn::metadata {

struct MirrorShape {
  size_t drives;  // that the store has, present or not
  size_t losses;  // that it must survive

  size_t copies() const { return losses + 1; }

  // Start-up reads all but `losses` labels. Any such set meets any set of this size.
  size_t labels_to_write() const { return std::max(drives - losses, losses + 1); }
};

// The drives of the store, as they are now.
struct MirrorLayout {
  std::vector<Site*> sites;  // those that are present, best place for a copy first
  MirrorShape shape;
  std::vector<Site*> draining = {};  // those among them that should give their copies up
};

// Reads may come from any event loop, and go to the next copy when one fails. The other calls come one at a time.
class CopySet final : public Reader {
 public:
  CopySet(std::span<Site* const> sites, MirrorShape shape, Recovered recovered);

  Task<Result<Row>> get(std::string_view key) override;
  Task<Result<std::vector<Page>>> scan_together(std::span<const Range> ranges, size_t limit) override;

  // Makes the copies of a store that has never been opened.
  Task<Result<void>> create_copies();

  // Writes to those copies before any label names them.
  Task<Result<void>> fill(std::span<const Change> changes);

  // Gives up the copies on drives that have gone, and begins a generation. No batch may follow a failure.
  Task<Result<void>> rearrange(const MirrorLayout& layout);

  // These two may be called from any event loop. The second reads every copy whole, and gives up one that fails.
  std::shared_ptr<Reader> snapshot() const;
  Task<Result<void>> verify(Pause pause);

  // Writes the copies that have not failed to every label, under the next generation. No batch may follow a failure.
  Task<Result<void>> begin_generation();

  // Returns once every member holds the changes durably, and any copy that could not is a member no more. No batch
  // may follow a failure, and this one may still prove to be committed.
  Task<Result<void>> write(std::span<const Change> changes);
  void publish();

  // Takes one short step towards a full set of sound copies. No batch may follow a failure.
  Task<Result<void>> mend();
  bool needs_mending() const;

  uint64_t sequence() const { return position_.sequence(); }
  size_t sound_copies() const;
  bool has_copy_on(DriveId drive) const;

 private:
  struct Place {
    Site* site;
    int failures = 0;
    bool draining = false;
  };

  // A new copy that takes every batch, and between batches the next page of what came before. It gets its position
  // only with the last page, so that no prefix of its writes can pass for a whole copy.
  struct Refill {
    std::shared_ptr<Copy> copy;
    std::string next_key = {};
  };

  template <class Read>
  std::invoke_result_t<Read, Engine&> read_any(Read read);

  Copies members() const;
  std::shared_ptr<Copy> first_sound() const;
  bool has_failed_member() const;
  bool may_stay(const Copy& copy) const;
  size_t staying_copies() const;
  bool wants_new_copy() const;
  Copy* surplus_copy() const;
  std::unexpected<Error> too_few_labels() const;
  bool retire(Copy& copy);
  bool give_up_on(Copy& copy, const Error& cause);
  Site* site_for_new_copy() const;
  void count_failure(const Site& site);
  Task<> start_copy();
  Task<Result<bool>> copy_next_page();
  Task<> remove_stale_copies();

  std::vector<Place> places_;  // those whose labels can be written
  MirrorShape shape_;
  uint64_t generation_;
  record::Position position_;
  std::optional<Refill> refill_;

  mutable std::mutex mutex_;
  Copies members_;
};

}  // namespace cairn::metadata
