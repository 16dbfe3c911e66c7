#include "objects/contents.h"

#include <algorithm>

#include "objects/digests.h"
#include "objects/intake.h"
#include "objects/key_state.h"
#include "objects/limits.h"
#include "storage/blobs/blob_writer.h"

namespace cairn::objects {
namespace {

// Stored bytes as if a client were sending them.
class StoredSource final : public ByteSource {
 public:
  StoredSource(Reading reading, uint64_t length) : reading_(std::move(reading)), length_(length) {}

  std::optional<uint64_t> declared_bytes() const override { return length_; }
  bool ended() const override { return given_bytes_ == length_; }

  Task<Result<size_t>> read(MutableBytes into, Instant /*deadline*/) override {
    Slices& slices = reading_.first;
    if (slices.empty()) slices = CAIRN_TRY(co_await reading_.reader.next());
    if (slices.empty()) co_return 0;
    ConstBytes& bytes = slices.front().bytes;
    const size_t count = std::min(bytes.size(), into.size());
    std::memcpy(into.data(), bytes.data(), count);
    bytes = bytes.subspan(count);
    if (bytes.empty()) slices.erase(slices.begin());
    given_bytes_ += count;
    co_return count;
  }

 private:
  Reading reading_;
  uint64_t length_;
  uint64_t given_bytes_ = 0;
};

void add_blob(record::Content& content, storage::BlobId id, uint64_t size_bytes) {
  auto& blob = *content.add_blobs();
  blob.set_id(std::to_underlying(id));
  blob.set_size(size_bytes);
}

Task<Result<Reading>> start_reading(Context& context, const record::Version& version, uint64_t offset,
                                    uint64_t length) {
  const PartRun parts = CAIRN_TRY(co_await parts_in_range(context.store, version, offset, length));
  auto reader = CAIRN_TRY(co_await storage::BlobReader::open(context.blobs, blob_ranges(parts, offset, length)));
  Slices first = CAIRN_TRY(co_await reader.next());
  co_return Reading{std::move(reader), std::move(first)};
}

// Whole blobs can be shared, but not runs of small ones: copies of copies could double their number each time.
bool can_share(std::span<const storage::BlobRange> ranges, uint64_t length) {
  return ranges.size() <= length / kMinPartBytes + 1 &&
         std::ranges::all_of(ranges, [](const storage::BlobRange& range) { return range.length == range.blob_bytes; });
}

// Bytes that are gone mean a race with a writer, unless their version is still there.
Task<Error> explain_absence(Context& context, const Object& object) {
  const auto state = co_await KeyState::read(context.store, object.name);
  if (!state) co_return state.error();
  const auto again = co_await state->find(context.store, object.name, VersionId::of(object.version.record));
  if (!again) co_return again.error();
  if (again->revision != object.version.revision) co_return Error{Errc::conflict, "the object has changed"};
  co_return Error{Errc::corrupt, "the record of the object's bytes is missing"};
}

}  // namespace

void NewContent::join(Transaction& transaction) const {
  if (fresh_blob) {
    fresh_blob->join(transaction.batch);
  } else {
    transaction.share(content);
  }
}

Task<Result<NewContent>> receive(Context& context, ByteSource& source, std::optional<ChecksumAlgorithm> algorithm) {
  CAIRN_TRY(check_upload_size(source.declared_bytes().value_or(0)));
  CAIRN_TRY(co_await check_room(context));
  Intake intake(source, context.blobs.upload_budget);
  Digests digests(context.hashes, algorithm, source.hand_over_sha256());
  storage::BlobWriter writer(context.blobs, source.declared_bytes());
  uint64_t size_bytes = 0;
  while (true) {
    Slice piece = CAIRN_TRY(co_await intake.next(writer.piece_bytes()));
    if (piece.size() == 0) break;
    CAIRN_TRY(check_upload_size(size_bytes += piece.size()));
    co_await digests.update(piece);
    CAIRN_TRY(co_await writer.append(std::move(piece), source.ended()));
  }
  if (size_bytes == 0) co_return NewContent{CAIRN_TRY(co_await digests.finish())};

  storage::PendingBlob blob = CAIRN_TRY(co_await writer.finish());
  record::Content content = CAIRN_TRY(co_await digests.finish());
  add_blob(content, blob.id, size_bytes);
  co_return NewContent{std::move(content), std::move(blob)};
}

Task<Result<Reading>> read(Context& context, const Object& object, uint64_t offset, uint64_t length) {
  Result<Reading> reading = co_await start_reading(context, object.version.record, offset, length);
  if (failed_with(reading, Errc::absent) || failed_with(reading, Errc::conflict)) {
    co_return std::unexpected(co_await explain_absence(context, object));
  }
  if (failed_with(reading, Errc::corrupt)) {
    co_return fail(Errc::corrupt, "s3://{}/{} cannot be read: {}", object.name.bucket.name, object.name.key,
                   reading.error().message);
  }
  co_return reading;
}

Task<Result<NewContent>> excerpt(Context& context, const Object& object, uint64_t offset, uint64_t length,
                                 std::optional<ChecksumAlgorithm> algorithm) {
  CAIRN_TRY(check_upload_size(length));
  const PartRun run = CAIRN_TRY(co_await parts_in_range(context.store, object.version.record, offset, length));
  const bool is_one_part = run.parts.size() == 1 && run.parts.front().size() == length;
  if (is_one_part && (!algorithm || whole_digest(run.parts.front(), *algorithm)))
    co_return NewContent{run.parts.front()};

  const auto ranges = blob_ranges(run, offset, length);
  if (!can_share(ranges, length)) {
    StoredSource source(CAIRN_TRY(co_await read(context, object, offset, length)), length);
    co_return co_await receive(context, source, algorithm);
  }
  record::Content content = CAIRN_TRY(co_await digest(context, object, offset, length, algorithm));
  for (const storage::BlobRange& range : ranges) add_blob(content, range.blob, range.blob_bytes);
  co_return NewContent{std::move(content)};
}

Task<Result<record::Content>> digest(Context& context, const Object& object, uint64_t offset, uint64_t length,
                                     std::optional<ChecksumAlgorithm> algorithm) {
  Reading reading = CAIRN_TRY(co_await read(context, object, offset, length));
  Digests digests(context.hashes, algorithm);
  for (Slices& slices = reading.first; !slices.empty();) {
    for (Slice& slice : std::exchange(slices, {})) co_await digests.update(std::move(slice));
    co_await yield();
    slices = CAIRN_TRY(co_await reading.reader.next());
  }
  co_return co_await digests.finish();
}

}  // namespace cairn::objects
