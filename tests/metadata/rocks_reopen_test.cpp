// RocksDB opens only 16 table files when it starts. A file that a read cannot use must not pass for an empty one.
#include <gtest/gtest.h>
#include <rocksdb/db.h>

#include <fstream>

#include "base/async/event_loop.h"
#include "base/bytes.h"
#include "metadata/rocks/options.h"
#include "metadata/rocks/rocks_engine.h"
#include "tests/support/must.h"
#include "tests/support/temporary_folder.h"

namespace cairn::metadata {
namespace {

using test::must;

class RocksReopenTest : public testing::Test {
 protected:
  static constexpr size_t kFiles = 40;

  // Each file holds one row.
  static std::string key_in(size_t file) { return fmt::format("key{:02}", file); }
  static std::string value_in(size_t file) { return fmt::format("value{}", file); }
  static Revision revision_in(size_t file) { return 1000 + file; }

  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(write_files_to_the_bottom_level());
    engine = must(loop.run(engines.open(folder.path(), OpenMode::read_write)));
  }

  void write_files_to_the_bottom_level() {
    rocksdb::Options options = rocks_options(*rocksdb::Env::Default(), rocksdb::NewLRUCache(1_MiB));
    options.create_if_missing = true;
    options.disable_auto_compactions = true;
    rocksdb::DB* opened = nullptr;
    ASSERT_TRUE(rocksdb::DB::Open(options, folder.path(), &opened).ok());
    const std::unique_ptr<rocksdb::DB> database(opened);
    for (size_t file = 0; file < kFiles; ++file) {
      ASSERT_TRUE(database->Put({}, key_in(file), big_endian(revision_in(file)) + value_in(file)).ok());
      ASSERT_TRUE(database->Flush({}).ok());
    }
    // Files that do not overlap are moved, not merged.
    ASSERT_TRUE(database->CompactRange({}, nullptr, nullptr).ok());
    rocksdb::ColumnFamilyMetaData shape;
    database->GetColumnFamilyMetaData(&shape);
    ASSERT_EQ(shape.levels.back().files.size(), kFiles);
    middle_file = folder.path() / shape.levels.back().files[kFiles / 2].relative_filename;
  }

  test::TemporaryFolder folder;
  std::filesystem::path middle_file;
  RocksEngines engines{8_MiB};
  EventLoop loop;
  std::shared_ptr<Engine> engine;
};

TEST_F(RocksReopenTest, AGetFindsARowInAFileThatIsNotYetOpen) {
  for (size_t file = 0; file < kFiles; ++file) {
    const Row row = must(loop.run(engine->get(key_in(file))));
    EXPECT_EQ(row.value, value_in(file));
    EXPECT_EQ(row.revision, revision_in(file));
  }
}

TEST_F(RocksReopenTest, AShortScanGoesOnIntoAFileThatIsNotYetOpen) {
  for (size_t first = 0; first + 2 <= kFiles; ++first) {
    const Page page = must(loop.run(engine->scan({key_in(first), key_in(first + 2)}, 10)));
    ASSERT_EQ(page.size(), 2) << "from " << key_in(first);
    for (size_t i = 0; i < page.size(); ++i) {
      EXPECT_EQ(page[i].key, key_in(first + i));
      EXPECT_EQ(page[i].value, value_in(first + i));
      EXPECT_EQ(page[i].revision, revision_in(first + i));
    }
  }
}

TEST_F(RocksReopenTest, ALongScanFailsAtAFileWhoseFirstBlockIsDamaged) {
  std::fstream(middle_file) << "damage";
  const Result<Page> page = loop.run(engine->scan({key_in(0), key_in(kFiles)}, 1000));
  ASSERT_FALSE(page) << "it found " << page->size() << " rows";
  EXPECT_EQ(page.error().code, Errc::corrupt);
}

}  // namespace
}  // namespace cairn::metadata
