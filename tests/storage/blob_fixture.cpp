#include "tests/storage/blob_fixture.h"

#include "storage/blobs/blob_writer.h"
#include "storage/blobs/references.h"
#include "tests/support/transfers.h"

namespace cairn::storage {

Task<Result<PendingBlob>> BlobFixture::write_uncommitted(std::string_view bytes, Length length) {
  BlobWriter writer(blobs(), length == Length::known ? std::optional(bytes.size()) : std::nullopt);
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, writer.piece_bytes());
    bytes.remove_prefix(piece.size());
    CAIRN_TRY(co_await writer.append({nullptr, bytes_of(piece)}, bytes.empty()));
  }
  co_return co_await writer.finish();
}

Task<Result<metadata::Revision>> BlobFixture::commit(const PendingBlob& blob) {
  metadata::Batch batch;
  blob.join(batch);
  return server->store().commit(std::move(batch));
}

Task<Result<TestBlob>> BlobFixture::try_write(uint64_t size_bytes, Length length) {
  const std::string_view bytes = random.bytes(size_bytes);
  const PendingBlob blob = CAIRN_TRY(co_await write_uncommitted(bytes, length));
  CAIRN_TRY(co_await commit(blob));
  co_return TestBlob{blob.id, bytes};
}

TestBlob BlobFixture::write(uint64_t size_bytes, Length length) { return must(run(try_write(size_bytes, length))); }

std::vector<TestBlob> BlobFixture::write_together(size_t count, uint64_t size_bytes) {
  std::vector<Task<Result<TestBlob>>> writes;
  while (writes.size() < count) writes.push_back(try_write(size_bytes));
  std::vector<TestBlob> written;
  for (const Result<TestBlob>& blob : run(when_all(std::move(writes)))) written.push_back(must(blob));
  return written;
}

Task<Result<void>> BlobFixture::try_read(TestBlob blob, uint64_t offset, uint64_t length) {
  BlobReader reader = CAIRN_TRY(co_await BlobReader::open(blobs(), {blob.range(offset, length)}));
  std::string received;
  const Result<void> outcome = co_await test::download(reader, {}, received);
  const std::string_view wanted = blob.bytes.substr(offset, length);
  EXPECT_TRUE(outcome ? wanted == received : wanted.starts_with(received))
      << "wrong bytes in " << length << " from " << offset << " of a blob of " << blob.bytes.size();
  co_return outcome;
}

void BlobFixture::expect_readable(const TestBlob& blob) {
  const uint64_t size = blob.bytes.size();
  std::vector<std::pair<uint64_t, uint64_t>> ranges{{0, size}, {0, 1}, {size - 1, 1}};
  for (const uint64_t longest : {1_KiB, 10_KiB, 1500_KiB}) {
    const uint64_t offset = random.below(size);
    ranges.emplace_back(offset, random.between(1, std::min(longest, size - offset)));
  }
  for (const auto& [offset, length] : ranges) {
    const Result<void> outcome = run(try_read(blob, offset, length));
    EXPECT_TRUE(outcome) << length << " from " << offset << " of " << size << ": " << outcome.error().message;
  }
}

Task<Result<void>> BlobFixture::change_references(BlobId blob, int change) {
  References references;
  for (int i = 0; i < change; ++i) references.add(blob);
  for (int i = 0; i > change; --i) references.drop(blob);
  metadata::Batch batch;
  CAIRN_TRY(co_await references.join(batch, server->store()));
  CAIRN_TRY(co_await server->store().commit(std::move(batch)));
  co_return {};
}

record::Blob BlobFixture::record_of(const TestBlob& blob) {
  return must(run(metadata::load<record::Blob>(server->store(), blob_key(blob.id)))).record;
}

record::Segment BlobFixture::segment_of(const TestBlob& blob) {
  const SegmentId id{record_of(blob).extents(0).segment()};
  return must(run(metadata::load<record::Segment>(server->store(), segment_key(id)))).record;
}

uint64_t BlobFixture::written_bytes_on_drives() const {
  uint64_t bytes = 0;
  for (const test::Disk& disk : disks) {
    for (const auto& [shard, file] : disk.drive.files()) bytes += file->written_bytes();
  }
  return bytes;
}

uint64_t BlobFixture::bytes_read_from_drives() const {
  uint64_t bytes = 0;
  for (const test::Disk& disk : disks) bytes += disk.drive.read_bytes();
  return bytes;
}

void BlobFixture::rot_all_of(test::Disk& disk) {
  for (const auto& [shard, file] : disk.drive.files()) file->flip_bit_in_each_block(random);
}

}  // namespace cairn::storage
