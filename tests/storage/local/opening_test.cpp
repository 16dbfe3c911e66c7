#include "storage/local/opening.h"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/must.h"
#include "tests/support/temporary_folder.h"

namespace cairn::storage {
namespace {

namespace fs = std::filesystem;
using test::must;

// Four labelled folders of a store that survives the loss of one.
class SurveyTest : public testing::Test {
 protected:
  SurveyTest() {
    for (const char* name : {"a", "b", "c", "d"}) fs::create_directory(paths.emplace_back(root.path() / name));
    const std::vector<Folder> blank = must(examine(paths));
    Roster roster = must(roster_for_new_store(blank));
    roster.label.set_losses(1);
    roster.label.mutable_membership()->set_generation(1);
    for (const auto& [folder, id] : roster.present) {
      roster.label.set_drive(std::to_underlying(id));
      must(write_label(blank[folder].path, roster.label));
      ids.push_back(id);
    }
  }

  Result<Roster> survey(bool salvage = false) {
    folders.clear();
    Opening opening = CAIRN_TRY_SYNC(Opening::of(paths, salvage ? Purpose::salvage : Purpose::serve));
    folders = std::move(opening.folders);
    return std::move(opening.roster);
  }

  std::optional<DriveId> drive_at(const Roster& roster, const fs::path& path) const {
    for (const auto& [folder, id] : roster.present) {
      if (folders[folder].path == path) return id;
    }
    return std::nullopt;
  }

  test::TemporaryFolder root;
  std::vector<fs::path> paths;
  std::vector<DriveId> ids;
  std::vector<Folder> folders;
};

TEST_F(SurveyTest, ADriveIsKnownByItsLabelWhereverItIs) {
  fs::rename(paths[0], root.path() / "moved");
  paths = {paths[3], paths[2], root.path() / "moved", paths[1]};
  const Roster roster = must(survey());
  EXPECT_EQ(drive_at(roster, root.path() / "moved"), ids[0]);
  EXPECT_EQ(drive_at(roster, paths[0]), ids[3]);
  EXPECT_EQ(roster.label.members_size(), 4);
}

TEST_F(SurveyTest, AnEmptyFolderTakesALostDrivesPlaceUnderANewId) {
  fs::remove(paths[1] / kLabelFile);
  const Roster roster = must(survey());
  EXPECT_EQ(roster.label.members_size(), 4);
  EXPECT_NE(drive_at(roster, paths[1]).value_or(ids[1]), ids[1]);
}

TEST_F(SurveyTest, AFurtherEmptyFolderIsAdded) {
  fs::create_directory(paths.emplace_back(root.path() / "e"));
  EXPECT_EQ(must(survey()).label.members_size(), 5);
}

TEST_F(SurveyTest, AmongMountedDrivesAnEmptyFolderThatIsNotMountedIsNeverAdded) {
  fs::create_directory(paths.emplace_back(root.path() / "e"));
  folders = must(examine(paths));
  for (size_t i = 0; i < ids.size(); ++i) folders[i].has_own_file_system = true;
  EXPECT_EQ(revise_roster(folders[0].label, folders, /*take_in_empty=*/true).present.size(), 4);
}

TEST_F(SurveyTest, ADriveWithADamagedLabelIsLeftAloneAndStaysAMember) {
  std::ofstream(paths[1] / kLabelFile) << "damaged";
  const Roster roster = must(survey());
  EXPECT_FALSE(drive_at(roster, paths[1]));
  EXPECT_EQ(roster.label.members_size(), 4);
}

TEST_F(SurveyTest, AFolderWithFilesAndNoLabelIsNotTakenForEmpty) {
  fs::rename(paths[1] / kLabelFile, paths[1] / "precious");
  EXPECT_FALSE(drive_at(must(survey()), paths[1]));
}

TEST_F(SurveyTest, MoreLostDrivesThanTheStoreSurvivesAreRefusedButForSalvage) {
  fs::remove(paths[0] / kLabelFile);
  fs::remove_all(paths[1]);
  EXPECT_TRUE(failed_with(survey(), Errc::unavailable));
  EXPECT_EQ(must(survey(/*salvage=*/true)).present.size(), 2);
}

TEST_F(SurveyTest, ADriveOfAnotherStoreIsRefused) {
  record::Label label = must(read_label(paths[2]));
  label.set_store(label.store() + 1);
  must(write_label(paths[2], label));
  EXPECT_TRUE(failed_with(survey(), Errc::invalid_argument));
}

TEST_F(SurveyTest, ACopyOfADriveIsRefused) {
  fs::copy(paths[0], root.path() / "copy");
  paths.push_back(root.path() / "copy");
  EXPECT_TRUE(failed_with(survey(), Errc::invalid_argument));
}

TEST_F(SurveyTest, OneFolderUnderTwoNamesIsRefused) {
  fs::create_directory_symlink(paths[0], root.path() / "link");
  paths.push_back(root.path() / "link");
  EXPECT_TRUE(failed_with(survey(), Errc::invalid_argument));
}

TEST_F(SurveyTest, DrivesThatAreInUseAreRefused) {
  const std::vector<Folder> in_use = must(examine(paths));
  EXPECT_TRUE(failed_with(survey(), Errc::unavailable));
}

}  // namespace
}  // namespace cairn::storage
