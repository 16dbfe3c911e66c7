// Part lists long enough to be paged, which through S3 would take gigabytes.
#include "objects/part_list.h"

#include "objects/key_edit.h"
#include "tests/objects/object_fixture.h"

namespace cairn::objects {
namespace {

// An object whose parts are the blobs of three others, in turn.
class PartListTest : public ObjectFixture, public testing::WithParamInterface<uint32_t> {
 protected:
  PartListTest() {
    const std::array pieces{random.bytes(10), random.bytes(200), random.bytes(3000)};
    const std::array sources{put("0", pieces[0]), put("1", pieces[1]), put("2", pieces[2])};
    Transaction transaction = begin();
    std::vector<record::Content> parts;
    for (uint32_t i = 0; i < part_count; ++i) {
      transaction.share(parts.emplace_back(sources[i % 3].content()));
      bytes += pieces[i % 3];
      offsets.push_back(bytes.size());
    }
    version.mutable_content()->set_size(bytes.size());
    attach_parts(transaction, version, std::move(parts), must(run(context().ids.next())));
    version = must(run(publish(transaction, "whole", version, {}, context().ids)));
    for (const char* key : {"0", "1", "2"}) remove(key);
  }

  void expect_parts(const PartRun& found, uint32_t first, uint32_t end) {
    EXPECT_EQ(found.offset, offsets[first]);
    ASSERT_EQ(found.parts.size(), end - first) << "from part " << first;
    for (uint32_t i = first; i < end; ++i) EXPECT_EQ(found.parts[i - first].size(), offsets[i + 1] - offsets[i]);
  }

  const uint32_t part_count = GetParam();
  std::string bytes;
  std::vector<uint64_t> offsets{0};  // of each part, and of the end
  record::Version version;
};

// The most that a record holds, the fewest in a page, a full page, one more, and several pages.
INSTANTIATE_TEST_SUITE_P(Counts, PartListTest, testing::Values(16, 17, 128, 129, 300));

TEST_P(PartListTest, ARangeFindsExactlyThePartsThatItTouches) {
  const auto touched_by = [&](uint64_t begin, uint64_t end) {
    return must(run(parts_in_range(server->store(), version, begin, end - begin)));
  };
  for (uint32_t part = 0; part < part_count; ++part) {
    expect_parts(touched_by(offsets[part], offsets[part + 1]), part, part + 1);
    if (part > 0) expect_parts(touched_by(offsets[part] - 1, offsets[part] + 1), part - 1, part + 1);
  }
  expect_parts(touched_by(0, bytes.size()), 0, part_count);
}

TEST_P(PartListTest, PartsAreFoundByIndexUpToTheLast) {
  for (uint32_t first = 0; first <= part_count; ++first) {
    expect_parts(must(run(parts_by_index(server->store(), version, first, 3))), first, std::min(first + 3, part_count));
  }
}

TEST_P(PartListTest, ACopyOutlivesItsSourceAndLeavesNothingBehind) {
  must(run(copy_object(context(), find("whole"), {bucket, "copy"}, {}, std::nullopt, {})));
  remove("whole");
  EXPECT_EQ(miscounted_references(), Problems{});
  EXPECT_TRUE(bytes_in(find("copy")) == bytes);

  remove("copy");
  EXPECT_EQ(remains_without_bucket(), Problems{});
}

TEST_P(PartListTest, AnObjectThatWasReplacedSinceItWasFoundMustBeFoundAgain) {
  const Object stale = find("whole");
  put("whole", "newer");
  EXPECT_TRUE(failed_with(run(read(context(), stale, 0, bytes.size())), Errc::conflict));
  EXPECT_TRUE(failed_with(run(copy_object(context(), stale, {bucket, "copy"}, {}, std::nullopt, {})), Errc::conflict));
}

}  // namespace
}  // namespace cairn::objects
