// RocksDB opens a damaged log without complaint. The mirror must not be taken in.
#include <gtest/gtest.h>

#include <fstream>

#include "base/async/event_loop.h"
#include "tests/metadata/batches.h"
#include "tests/metadata/rocks_sites.h"
#include "tests/support/must.h"

namespace cairn::metadata {
namespace {

namespace fs = std::filesystem;
using test::must;

constexpr uint64_t kLogBlockBytes = 32_KiB;

class RocksDamageTest : public testing::Test {
 protected:
  // Several blocks of the log.
  RocksDamageTest() {
    const auto mirror = must(loop.run(sites.open_mirror()));
    for (int i = 0; i < 60; ++i) {
      const auto [key, value] = *written.emplace(fmt::format("key{}", i), std::string(3000, 'v')).first;
      must(loop.run(mirror->commit(putting({{key, value}}))));
    }
  }

  void overwrite_log(size_t site, uint64_t offset_bytes, std::string_view bytes) {
    for (const auto& entry : fs::recursive_directory_iterator(sites.folder(site))) {
      if (entry.path().extension() != ".log") continue;
      std::fstream(entry.path()).seekp(static_cast<std::streamoff>(offset_bytes)) << bytes;
    }
  }

  void expect_recovery_from_the_other_copies() {
    const auto mirror = must(loop.run(sites.open_mirror()));
    EXPECT_EQ(mirror->sound_copies(), 2);
    EXPECT_TRUE(must(loop.run(all_values(*mirror))) == written);
    must(loop.run(mirror->commit(putting({{"key0", "sets the mending off"}}))));
    EXPECT_EQ(mirror->sound_copies(), 3);
  }

  RocksSites sites;
  EventLoop loop;
  Values written;
};

TEST_F(RocksDamageTest, ACopyWithOneBadByteInItsLogIsReplaced) {
  overwrite_log(0, 10'000, "?");
  expect_recovery_from_the_other_copies();
}

TEST_F(RocksDamageTest, ACopyWithAZeroedBlockInItsLogIsReplaced) {
  overwrite_log(0, kLogBlockBytes, std::string(kLogBlockBytes, '\0'));
  expect_recovery_from_the_other_copies();
}

TEST_F(RocksDamageTest, ACopyWhoseLogBeginsWithAZeroedBlockIsReplaced) {
  overwrite_log(0, 0, std::string(kLogBlockBytes, '\0'));
  expect_recovery_from_the_other_copies();
}

}  // namespace
}  // namespace cairn::metadata
