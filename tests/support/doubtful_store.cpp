#include "tests/support/doubtful_store.h"

#include "base/async/executor.h"

namespace cairn::test {

using namespace std::chrono_literals;

Task<Result<metadata::Revision>> DoubtfulStore::commit(metadata::Batch batch) {
  if (!random_.chance(unknown_outcomes_)) co_return co_await store_.commit(std::move(batch));
  if (random_.chance(0.75)) spawn(commit_late(std::move(batch)));
  co_return fail(Errc::outcome_unknown, "the answer to a commit was lost");
}

Task<> DoubtfulStore::commit_late(metadata::Batch batch) {
  co_await sleep_for(random_.up_to(random_.chance(0.5) ? 100us : 100ms));
  co_await store_.commit(std::move(batch));
}

}  // namespace cairn::test
