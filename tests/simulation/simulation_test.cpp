// Runs a range of seeds. CAIRN_SEEDS=1-10000 chooses the range, and CAIRN_SEEDS=17 replays one seed.
#include "tests/simulation/simulation.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/text.h"

namespace cairn::simulation {
namespace {

constexpr std::string_view kUsualSeeds = "1-300";

// In so many runs, whatever the simulation is meant to try must have happened.
constexpr uint64_t kSeedsToTryEverything = 100;

std::string last_words;

// A failed check ends the process, and must not take the seed with it.
void say_last_words(int signal) {
  std::ignore = write(STDERR_FILENO, last_words.data(), last_words.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::pair<std::optional<uint64_t>, std::optional<uint64_t>> chosen_seeds() {
  const char* chosen = std::getenv("CAIRN_SEEDS");  // NOLINT(concurrency-mt-unsafe): nothing sets a variable.
  std::string_view range = chosen != nullptr ? chosen : kUsualSeeds;
  const auto first = parse_number<uint64_t>(take_until(range, '-'));
  return {first, range.empty() ? first : parse_number<uint64_t>(range)};
}

TEST(SimulationTest, NoSeedLosesAWriteServesAWrongByteOrLeaksSpace) {
  const auto [first, last] = chosen_seeds();
  ASSERT_TRUE(first && last && first <= last) << "CAIRN_SEEDS must read FIRST-LAST, or be one number";
  std::signal(SIGABRT, say_last_words);
  std::signal(SIGSEGV, say_last_words);

  Tally tally;
  for (uint64_t seed = *first; seed <= *last; ++seed) {
    last_words = fmt::format("seed {0} failed; replay it with CAIRN_SEEDS={0}\n", seed);
    const Report report = simulate(seed);
    if (first == last || !report.problems.empty()) fmt::print("{}", report.history);
    ASSERT_TRUE(report.problems.empty()) << fmt::format("{}\n{}", fmt::join(report.problems, "\n"), last_words);
    for (const auto& [name, count] : report.tally) tally[name] += count;
  }
  last_words.clear();
  for (const auto& [name, count] : tally) {
    fmt::print("{:>14}  {}\n", count, name);
    EXPECT_TRUE(count > 0 || *last - *first < kSeedsToTryEverything) << "no run had any " << name;
  }
}

TEST(SimulationTest, ASeedReplaysItsRunExactly) {
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    const Report first = simulate(seed);
    const Report second = simulate(seed);
    EXPECT_TRUE(first.history == second.history) << "seed " << seed;
    EXPECT_EQ(first.tally, second.tally);
  }
}

}  // namespace
}  // namespace cairn::simulation
