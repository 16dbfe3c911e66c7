// Ties one machine's drives to the background jobs, and answers for both.
#pragma once

#include "storage/administration.h"
#include "storage/local/local_store.h"
#include "storage/upkeep/upkeep.h"

namespace cairn::storage {

class LocalAdministration final : public Administration {
 public:
  // Call it on the event loop of both, where its work is then done.
  LocalAdministration(LocalStore& store, Upkeep& upkeep)
      : home_(Executor::current()), store_(store), upkeep_(upkeep), id_(store.id()) {}

  // Call it about once a second, on that loop.
  Task<Result<void>> tend_drives();

  StoreId store_id() const override { return id_; }
  Task<Result<Status>> status() override { return run_on(home_, gather_status()); }
  Task<Result<uint64_t>> start_scrub(bool deep) override { return change(upkeep_.scrubber.request(deep)); }
  Task<Result<void>> add_drive(std::string path) override { return change(store_.add_drive(std::move(path))); }
  Task<Result<DriveId>> drain_drive(std::string name) override {
    return change(store_.begin_draining(std::move(name)));
  }

 private:
  // Makes a change on the jobs' loop, and lets them act on it at once.
  template <class T>
  Task<T> change(Task<T> task) {
    T outcome = co_await run_on(home_, std::move(task));
    home_.post([this] { upkeep_.hurry(); });
    co_return outcome;
  }

  Task<Result<void>> release_emptied_drives();
  Task<Result<void>> clear_returned_drives();
  Task<Result<Status>> gather_status();
  void describe_drives(Status& status, const Tier::View& view, const Census& census) const;
  void explain_data(Status& status, const Census& census) const;

  Executor& home_;
  LocalStore& store_;
  Upkeep& upkeep_;
  StoreId id_;
  uint64_t sweeps_seen_ = 0;
};

}  // namespace cairn::storage
