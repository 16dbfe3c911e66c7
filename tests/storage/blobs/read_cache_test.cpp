#include "storage/blobs/read_cache.h"

#include "tests/storage/blob_fixture.h"

namespace cairn::storage {
namespace {

constexpr uint64_t kPageBytes = ReadCache::kPageBytes;
constexpr uint64_t kPagesPerSlab = SlabArena::kSlabBytes / kPageBytes;

ReadCache::Key page(uint64_t blob, uint64_t number) { return {BlobId{blob}, number}; }
std::string_view bytes_for(ReadCache::Key key) { return test::Random(key.hash()).bytes(kPageBytes); }
bool holds(ReadCache& cache, ReadCache::Key key) { return text_of(cache.find(key).bytes) == bytes_for(key); }

// The cache declines until its own thread has made a slab ready.
void insert_patiently(ReadCache& cache, ReadCache::Key key) {
  for (cache.insert(key, bytes_of(bytes_for(key))); !holds(cache, key); cache.insert(key, bytes_of(bytes_for(key)))) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void fill_slab(ReadCache& cache, uint64_t blob) {
  for (uint64_t number = 0; number < kPagesPerSlab; ++number) insert_patiently(cache, page(blob, number));
}

TEST(ReadCacheTest, APageIsWantedOnItsSecondMiss) {
  ReadCache cache(4_MiB);
  EXPECT_FALSE(cache.note_miss(page(1, 0), /*is_whole_blob=*/false));
  EXPECT_TRUE(cache.note_miss(page(1, 0), /*is_whole_blob=*/false));
}

TEST(ReadCacheTest, PassesOverFarMoreThanItHoldsAdmitNothing) {
  ReadCache cache(4_MiB);
  for (int pass = 0; pass < 2; ++pass) {
    for (uint64_t number = 0; number < 100 * kPagesPerSlab; ++number) {
      ASSERT_FALSE(cache.note_miss(page(1, number), /*is_whole_blob=*/false));
    }
  }
}

TEST(ReadCacheTest, ASmallBlobIsWantedAtOnceUntilSomethingHasHadToLeave) {
  ReadCache cache(SlabArena::kSlabBytes);
  EXPECT_TRUE(cache.note_miss(page(8, 0), /*is_whole_blob=*/true));
  fill_slab(cache, 1);
  insert_patiently(cache, page(2, 0));
  EXPECT_FALSE(cache.note_miss(page(9, 0), /*is_whole_blob=*/true));
}

TEST(ReadCacheTest, TheOldestSlabLeavesWhole) {
  ReadCache cache(2 * SlabArena::kSlabBytes);
  fill_slab(cache, 1);
  fill_slab(cache, 2);
  insert_patiently(cache, page(3, 0));
  for (uint64_t number = 0; number < kPagesPerSlab; ++number) {
    EXPECT_EQ(cache.find(page(1, number)).size(), 0);
    EXPECT_TRUE(holds(cache, page(2, number)));
  }
}

TEST(ReadCacheTest, BytesThatAReaderHoldsAreNotOverwritten) {
  ReadCache cache(SlabArena::kSlabBytes);
  fill_slab(cache, 1);
  const Slice held = cache.find(page(1, 0));
  cache.insert(page(2, 0), bytes_of(bytes_for(page(2, 0))));
  EXPECT_TRUE(text_of(held.bytes) == bytes_for(page(1, 0)));
}

class CachedReadTest : public BlobFixture {
 protected:
  CachedReadTest() {
    insert_patiently(cache_, page(0, 0));
    restart({.cache = &cache_});
  }

  void TearDown() override { server.reset(); }

 private:
  ReadCache cache_{64_MiB};
};

TEST_F(CachedReadTest, TheThirdReadOfARangeNeedsNoDrive) {
  const TestBlob blob = write(3_MiB);
  must(run(try_read(blob, 1000, 100_KiB)));
  must(run(try_read(blob, 1000, 100_KiB)));
  const uint64_t before = bytes_read_from_drives();
  must(run(try_read(blob, 1000, 100_KiB)));
  EXPECT_EQ(bytes_read_from_drives(), before);
}

TEST_F(CachedReadTest, RangesThatArePartlyCachedComeOutWhole) {
  const TestBlob blob = write(1_MiB + 1);
  for (int i = 0; i < 100; ++i) {
    const uint64_t offset = random.below(blob.bytes.size());
    must(run(try_read(blob, offset, random.between(1, std::min(100_KiB, blob.bytes.size() - offset)))));
  }
  expect_readable(blob);
  EXPECT_GT(server->counter("cairn_cache_hit_bytes_total"), 0);
}

}  // namespace
}  // namespace cairn::storage
