#include "storage/local/local_store.h"

#include <gtest/gtest.h>

#include <fstream>

#include "base/async/event_loop.h"
#include "tests/support/must.h"
#include "tests/support/temporary_folder.h"

namespace cairn::storage {
namespace {

namespace fs = std::filesystem;
using test::must;

class LocalStoreTest : public testing::Test {
 protected:
  LocalStoreTest() {
    for (int i = 0; i < 6; ++i) options.folders.push_back(root.path() / std::to_string(i));
  }

  Result<void> open() {
    store.reset();
    store = CAIRN_TRY_SYNC(loop.run(LocalStore::open(options, metrics)));
    return {};
  }

  Result<metadata::Revision> write_name() {
    metadata::Batch batch;
    batch.put("name", "kept");
    return loop.run(store->metadata().commit(std::move(batch)));
  }

  bool has_name() { return must(loop.run(store->metadata().get("name"))).exists(); }

  void empty(std::initializer_list<size_t> indexes) {
    store.reset();
    for (const size_t index : indexes) {
      fs::remove_all(options.folders[index]);
      fs::create_directory(options.folders[index]);
    }
  }

  test::TemporaryFolder root;
  LocalStore::Options options{.code = erasure::Code{4, 2}};
  Metrics metrics;
  EventLoop loop;
  std::unique_ptr<LocalStore> store;
};

TEST_F(LocalStoreTest, NamesSurviveTheEmptyingOfEveryDriveTwoAtATime) {
  must(open());
  must(write_name());
  const StoreId id = store->id();
  for (const size_t first : {0, 2, 4}) {
    empty({first, first + 1});
    must(open());
    must(loop.run(store->tend()));
    EXPECT_EQ(store->metadata().sound_copies(), 3);
  }
  EXPECT_EQ(store->id(), id);
  EXPECT_TRUE(has_name());
}

TEST_F(LocalStoreTest, WithThreeDrivesEmptiedOnlySalvageOpensAndNothingIsWritten) {
  must(open());
  must(write_name());
  empty({0, 1, 5});
  EXPECT_TRUE(failed_with(open(), Errc::unavailable));

  options.purpose = Purpose::salvage;
  must(open());
  EXPECT_TRUE(has_name());
  EXPECT_TRUE(failed_with(write_name(), Errc::unavailable));
  EXPECT_TRUE(fs::is_empty(options.folders[0]));
}

TEST_F(LocalStoreTest, DrivesThatMayOnlyBeUnmountedAreNotFormattedUnasked) {
  options.purpose = Purpose::serve;
  EXPECT_TRUE(failed_with(open(), Errc::unavailable));
  EXPECT_TRUE(fs::is_empty(root.path()));
}

TEST_F(LocalStoreTest, AStoreIsNeverFormattedOver) {
  must(open());
  must(write_name());
  options.purpose = Purpose::format;
  EXPECT_TRUE(failed_with(open(), Errc::invalid_argument));

  options.purpose = Purpose::serve;
  must(open());
  EXPECT_TRUE(has_name());
}

TEST_F(LocalStoreTest, AFolderWithOtherFilesIsNotFormatted) {
  fs::create_directory(options.folders[3]);
  std::ofstream(options.folders[3] / "precious") << "bytes";
  EXPECT_TRUE(failed_with(open(), Errc::invalid_argument));
  EXPECT_FALSE(fs::exists(options.folders[0] / kLabelFile));
}

TEST_F(LocalStoreTest, FormattingThatWasCutShortBeginsAgain) {
  fs::create_directory(options.folders[0]);
  must(write_label(options.folders[0], {}));
  must(open());
  EXPECT_TRUE(write_name());
}

}  // namespace
}  // namespace cairn::storage
