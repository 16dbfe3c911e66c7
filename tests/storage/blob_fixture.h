// Writes, reads and deletes blobs on a simulated server, with no objects above them.
#pragma once

#include "storage/blobs/blob_reader.h"
#include "storage/blobs/pending_blob.h"
#include "tests/support/server_fixture.h"

namespace cairn::storage {

using test::must;
using test::Problems;

struct TestBlob {
  BlobRange range(uint64_t offset, uint64_t length) const { return {id, bytes.size(), offset, length}; }
  BlobRange whole() const { return range(0, bytes.size()); }

  BlobId id;
  std::string_view bytes;
};

class BlobFixture : public test::ServerFixture {
 protected:
  enum class Length { known, unknown };

  Blobs& blobs() { return server->gateway().blobs; }

  Task<Result<PendingBlob>> write_uncommitted(std::string_view bytes, Length length = Length::known);
  Task<Result<metadata::Revision>> commit(const PendingBlob& blob);
  Task<Result<TestBlob>> try_write(uint64_t size_bytes, Length length = Length::known);
  TestBlob write(uint64_t size_bytes, Length length = Length::known);
  std::vector<TestBlob> write_together(size_t count, uint64_t size_bytes);

  // Fails the test if any byte that arrives is wrong, even if an error follows.
  Task<Result<void>> try_read(TestBlob blob, uint64_t offset, uint64_t length);
  Result<void> read(const TestBlob& blob) { return run(try_read(blob, 0, blob.bytes.size())); }

  // The whole, both ends, and some ranges in between.
  void expect_readable(const TestBlob& blob);

  Task<Result<void>> change_references(BlobId blob, int change);
  void drop(const TestBlob& blob) { must(run(change_references(blob.id, -1))); }

  record::Blob record_of(const TestBlob& blob);
  record::Segment segment_of(const TestBlob& blob);
  uint64_t written_bytes_on_drives() const;
  uint64_t bytes_read_from_drives() const;
  void rot_all_of(test::Disk& disk);

  std::deque<test::Disk>& disks = machine.disks;
};

}  // namespace cairn::storage
