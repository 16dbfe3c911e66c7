// Power cuts under the real RocksDB. The seed fixes every choice but the order in which the threads run.
#include <gtest/gtest.h>

#include "base/async/event_loop.h"
#include "metadata/rocks/log_file_system.h"
#include "tests/metadata/batches.h"
#include "tests/metadata/power_cut_file_system.h"
#include "tests/metadata/rocks_sites.h"
#include "tests/support/must.h"

namespace cairn::metadata {
namespace {

using test::must;

// Labels bypass RocksDB's file system. Were they written after a cut, the mirror would drop the copies that it failed.
class PoweredSite final : public Site {
 public:
  PoweredSite(Site& site, PowerCutFileSystem& files) : site_(site), files_(files) {}

  DriveId drive() const override { return site_.drive(); }
  std::string name() const override { return site_.name(); }

  Task<Result<std::shared_ptr<Engine>>> open_copy(uint64_t number, OpenMode mode) override {
    CAIRN_TRY(admit());
    co_return co_await site_.open_copy(number, mode);
  }

  Task<Result<void>> remove_copies_except(std::optional<uint64_t> number) override {
    CAIRN_TRY(admit());
    co_return co_await site_.remove_copies_except(number);
  }

  Task<Result<void>> write_label(const record::Membership& membership) override {
    CAIRN_TRY(admit());
    co_return co_await site_.write_label(membership);
  }

 private:
  Result<void> admit() {
    if (!files_.admit_operation()) return fail(Errc::io, "the power is off");
    return {};
  }

  Site& site_;
  PowerCutFileSystem& files_;
};

class RocksPowerCutTest : public testing::TestWithParam<uint64_t> {
 protected:
  using Work = PowerCutFileSystem::Work;

  // Opens the mirror and commits until the power fails, or else cuts it. Tells whether it failed by itself.
  bool run_until_cut(int most_commits, size_t least_value_bytes, size_t most_value_bytes) {
    std::unique_ptr<Mirror> mirror = open_and_check_mirror();
    for (int i = 0; i < most_commits && mirror && files->has_power(); ++i) {
      commit(*mirror, random.between(least_value_bytes, most_value_bytes));
    }
    const bool failed_by_itself = !files->has_power();
    files->cut_power();
    mirror.reset();
    files->restore_power();
    if (was_opened) check_each_copy();
    return failed_by_itself;
  }

  // Null if the power fails first.
  std::unique_ptr<Mirror> open_and_check_mirror() {
    powered_sites.clear();
    auto opened =
        loop.run(sites.open_mirror([&](Site& site) -> Site& { return powered_sites.emplace_back(site, *files); }));
    if (!opened && !files->has_power()) return nullptr;
    std::unique_ptr<Mirror> mirror = must(std::move(opened));
    was_opened = true;
    EXPECT_EQ(mirror->sound_copies(), RocksSites::kCount);
    // What a reader has seen must last, just as if it had been acknowledged.
    acknowledged = attempted = checked_values(*mirror);
    return mirror;
  }

  // One row that stays, so that no later commit hides the loss of this one, and one that is overwritten.
  void commit(Mirror& mirror, size_t value_bytes) {
    const Values rows = {{fmt::format("commit{}", ++commits), "done"},
                         {fmt::format("value{}", random.below(3)), std::string(random.bytes(value_bytes))}};
    for (const auto& [key, value] : rows) attempted[key] = value;
    if (const auto committed = loop.run(mirror.commit(putting(rows)))) {
      acknowledged = attempted;
    } else {
      EXPECT_FALSE(files->has_power()) << committed.error().message;
    }
  }

  // Read-only, so that the mirror's next start finds the copies as the cut left them.
  void check_each_copy() {
    RocksEngines engines(1_MiB);
    for (size_t i = 0; i < RocksSites::kCount; ++i) {
      const std::filesystem::path copy = sites.folder(i) / storage::kMetadataFolder / "0";
      SCOPED_TRACE(copy);
      checked_values(*must(loop.run(engines.open(copy, OpenMode::read_only))));
    }
  }

  Values checked_values(Reader& reader) {
    Values values = must(loop.run(all_values(reader)));
    EXPECT_TRUE(values == acknowledged || values == attempted)
        << "after commit " << commits << " there are " << values.size() << " rows, of " << acknowledged.size();
    return values;
  }

  void TearDown() override {
    if (!HasFailure()) open_and_check_mirror();
  }

  test::Random random{GetParam()};
  std::shared_ptr<PowerCutFileSystem> files =
      std::make_shared<PowerCutFileSystem>(with_prezeroed_logs(rocksdb::FileSystem::Default()), random.next());
  RocksSites sites{files};
  std::deque<PoweredSite> powered_sites;
  EventLoop loop;
  Values acknowledged;
  Values attempted;  // with the commit that the cut left in doubt, if any
  int commits = 0;
  bool was_opened = false;
};

TEST_P(RocksPowerCutTest, AcknowledgedCommitsSurviveCutsDuringStartsAndCommits) {
  for (int round = 0; round < 20 && !HasFailure(); ++round) {
    files->cut_power_after(random.below(220), Work::any);
    EXPECT_TRUE(run_until_cut(100, 1, 100_KiB));
  }
  EXPECT_FALSE(acknowledged.empty());
}

// One cut only, as RocksDB sleeps for a second after each flush that fails.
TEST_P(RocksPowerCutTest, AcknowledgedCommitsSurviveCutsDuringFlushes) {
  files->cut_power_after(random.below(16), Work::flush);
  EXPECT_TRUE(run_until_cut(100, 512_KiB, 1_MiB));
}

// Each start turns the log into a table file, and four of those set a compaction off.
TEST_P(RocksPowerCutTest, AcknowledgedCommitsSurviveCutsDuringCompactions) {
  int cuts = 0;
  for (int round = 0; round < 50 && cuts < 4 && !HasFailure(); ++round) {
    files->cut_power_after(random.below(14), Work::compaction);
    cuts += run_until_cut(5, 1, 10_KiB) ? 1 : 0;
  }
  EXPECT_EQ(cuts, 4);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RocksPowerCutTest, testing::Range<uint64_t>(0, 2));

}  // namespace
}  // namespace cairn::metadata
