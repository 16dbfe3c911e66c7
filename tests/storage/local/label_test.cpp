#include "storage/local/label.h"

#include <gtest/gtest.h>

#include <fstream>

#include "base/file.h"
#include "tests/support/must.h"
#include "tests/support/temporary_folder.h"

namespace cairn::storage {
namespace {

using test::must;

class LabelTest : public testing::Test {
 protected:
  LabelTest() {
    label.set_store(7);
    label.set_drive(8);
    label.add_members()->set_last_path("/mnt/a");
    label.mutable_membership()->set_generation(9);
  }

  Result<record::Label> read_after_writing_file(std::string_view content) {
    std::ofstream(folder.path() / kLabelFile) << content;
    return read_label(folder.path());
  }

  test::TemporaryFolder folder;
  record::Label label;
};

TEST_F(LabelTest, AFolderHasNoLabelUntilOneIsWritten) {
  EXPECT_TRUE(failed_with(read_label(folder.path()), Errc::absent));
  must(write_label(folder.path(), label));
  EXPECT_EQ(must(read_label(folder.path())).SerializeAsString(), label.SerializeAsString());
}

TEST_F(LabelTest, OneDamagedHalfIsSurvivedAndTwoAreDamageAndNotAbsence) {
  must(write_label(folder.path(), label));
  const std::string sound = must(read_file(folder.path() / kLabelFile, 1_MiB));
  const size_t used_bytes = sound.find_last_not_of('\0', sound.size() / 2 - 1) + 1;
  for (size_t i = 0; i < used_bytes; ++i) {
    std::string changed = sound;
    changed[i] ^= 1;
    EXPECT_EQ(must(read_after_writing_file(changed)).SerializeAsString(), label.SerializeAsString());
    changed[sound.size() / 2 + i] ^= 1;
    EXPECT_TRUE(failed_with(read_after_writing_file(changed), Errc::corrupt)) << "changed at " << i;
    EXPECT_TRUE(failed_with(read_after_writing_file(sound.substr(0, i)), Errc::corrupt)) << "cut at " << i;
  }
}

}  // namespace
}  // namespace cairn::storage
