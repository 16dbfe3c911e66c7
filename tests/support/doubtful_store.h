// A store whose commits can end as they would across a network: unknown, while the store itself goes on.
#pragma once

#include "metadata/store.h"
#include "tests/support/random.h"

namespace cairn::test {

// A commit with an unknown outcome is dropped, or takes its turn at some time after its caller has given up.
class DoubtfulStore final : public metadata::Store {
 public:
  DoubtfulStore(metadata::Store& store, Random& random) : store_(store), random_(random) {}

  Task<Result<metadata::Row>> get(std::string_view key) override { return store_.get(key); }
  Task<Result<std::vector<metadata::Page>>> scan_together(std::span<const metadata::Range> ranges,
                                                          size_t limit) override {
    return store_.scan_together(ranges, limit);
  }
  Task<Result<metadata::Revision>> commit(metadata::Batch batch) override;
  std::shared_ptr<metadata::Reader> snapshot() override { return store_.snapshot(); }

  void set_chance_of_unknown_outcome(double probability) { unknown_outcomes_ = probability; }

 private:
  Task<> commit_late(metadata::Batch batch);

  metadata::Store& store_;
  Random& random_;
  double unknown_outcomes_ = 0;
};

}  // namespace cairn::test
