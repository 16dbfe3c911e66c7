// The mirror on RocksDB, used from several real event loops at once.
#include <gtest/gtest.h>

#include <thread>

#include "base/async/event_loop.h"
#include "base/text.h"
#include "tests/metadata/batches.h"
#include "tests/metadata/rocks_sites.h"
#include "tests/support/must.h"

namespace cairn::metadata {
namespace {

using test::must;

constexpr int kIncrements = 40;

int number_in(const Row& row) { return parse_number<int>(row.value).value_or(0); }

Task<Result<Revision>> try_increment_both(Store& store) {
  const Row left = CAIRN_TRY(co_await store.get("left"));
  const std::string next = std::to_string(number_in(left) + 1);
  co_return co_await store.commit(requiring("left", left.revision, putting({{"left", next}, {"right", next}})));
}

Task<Result<void>> increment_both(Store& store) {
  for (int i = 0; i < kIncrements; ++i) {
    const Revision revision = CAIRN_TRY(co_await retry_on_conflict([&] { return try_increment_both(store); }));
    EXPECT_GE(CAIRN_TRY(co_await store.get("right")).revision, revision);
  }
  co_return {};
}

// Half of a batch, or a stale row in the cache, would show as a step back.
Task<Result<void>> watch_both(Store& store, std::stop_token stop) {
  for (int highest = 0; !stop.stop_requested(); co_await sleep_for(std::chrono::microseconds(20))) {
    for (const std::string_view key : {"left", "right", "left", "right"}) {
      const int number = number_in(CAIRN_TRY(co_await store.get(key)));
      EXPECT_GE(number, std::exchange(highest, number));
    }
  }
  co_return {};
}

class MirrorThreadsTest : public testing::Test {
 protected:
  std::jthread start_writer() {
    return std::jthread([this] { EXPECT_TRUE(EventLoop().run(increment_both(*store))); });
  }

  std::jthread start_reader() {
    return std::jthread(
        [this](std::stop_token stop) { EXPECT_TRUE(EventLoop().run(watch_both(*store, std::move(stop)))); });
  }

  RocksSites sites;
  EventLoop loop;
  std::unique_ptr<Store> store = must(loop.run(sites.open_mirror()));
};

TEST_F(MirrorThreadsTest, ReadersSeeEachBatchWholeAndNoUpdateIsLost) {
  {
    const std::array readers{start_reader(), start_reader()};
    std::array writers{start_writer(), start_writer(), start_writer()};
    for (std::jthread& writer : writers) writer.join();
  }
  const std::string total = std::to_string(3 * kIncrements);
  EXPECT_EQ(must(loop.run(all_values(*store))), (Values{{"left", total}, {"right", total}}));
}

}  // namespace
}  // namespace cairn::metadata
