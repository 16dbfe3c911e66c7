#include "objects/lost_objects.h"

#include <algorithm>

#include "base/text.h"
#include "objects/limits.h"
#include "objects/part_list.h"

namespace cairn::objects {
namespace {

using metadata::Cursor;
using metadata::Page;
using metadata::Range;

class Search {
 public:
  Search(metadata::Reader& snapshot, const std::set<storage::BlobId>& blobs, size_t limit)
      : snapshot_(snapshot), blobs_(blobs), limit_(limit) {}

  Task<Result<void>> search(const Bucket& bucket) {
    CAIRN_TRY(co_await search_table(bucket, current_key(bucket.id()), &Search::look_at_version));
    CAIRN_TRY(co_await search_table(bucket, history_table(bucket.id()), &Search::look_at_version));
    co_return co_await search_table(bucket, upload_table(bucket.id()), &Search::look_at_upload);
  }

  std::vector<BlobUser> found;

 private:
  using Look = Task<Result<void>> (Search::*)(ObjectName, std::string_view suffix, std::string_view value);

  bool holds_one(const record::Content& content) const {
    return std::ranges::any_of(content.blobs(),
                               [this](const auto& blob) { return blobs_.contains(storage::BlobId{blob.id()}); });
  }

  Task<Result<void>> search_table(const Bucket& bucket, std::string table, Look look) {
    for (Cursor cursor(snapshot_, Range::with_prefix(table));
         found.size() < limit_ && CAIRN_TRY(co_await cursor.advance());) {
      for (size_t i = 0; i < cursor.page.size() && found.size() < limit_; ++i) {
        std::string_view suffix = cursor.page[i].key.substr(table.size());
        const std::string_view key = take_until(suffix, kEndOfKey.front());
        CAIRN_TRY(co_await (this->*look)({bucket, key}, suffix, cursor.page[i].value));
      }
    }
    co_return {};
  }

  Task<Result<void>> look_at_version(ObjectName name, std::string_view /*suffix*/, std::string_view value) {
    const auto version = CAIRN_TRY(metadata::parse<record::Version>(value));
    const PartRun run = CAIRN_TRY(co_await parts_by_index(snapshot_, version, 0, kMaxParts));
    if (std::ranges::none_of(run.parts, [this](const record::Content& part) { return holds_one(part); })) co_return {};
    found.push_back({name.bucket.name, std::string(name.key)});
    if (name.bucket.has_history()) found.back().version = VersionId::of(version);
    co_return {};
  }

  Task<Result<void>> look_at_upload(ObjectName name, std::string_view suffix, std::string_view /*value*/) {
    const UploadId id{load_big_endian<uint64_t>(suffix)};
    bool holds = false;
    CAIRN_TRY(co_await for_each_row(
        snapshot_, Range::with_prefix(uploaded_part_prefix(id)), [&](Page::View row) -> Result<void> {
          holds |= holds_one(CAIRN_TRY_SYNC(metadata::parse<record::UploadedPart>(row.value)).content());
          return {};
        }));
    if (holds) found.push_back({name.bucket.name, std::string(name.key), std::nullopt, id});
    co_return {};
  }

  metadata::Reader& snapshot_;
  const std::set<storage::BlobId>& blobs_;
  size_t limit_;
};

}  // namespace

Task<Result<std::vector<BlobUser>>> users_of(Context& context, const std::set<storage::BlobId>& blobs, size_t limit) {
  if (blobs.empty()) co_return std::vector<BlobUser>();
  const auto snapshot = context.store.snapshot();
  Search search(*snapshot, blobs, limit);
  const std::string table = bucket_key("");
  for (Cursor buckets(*snapshot, Range::with_prefix(table)); CAIRN_TRY(co_await buckets.advance());) {
    for (size_t i = 0; i < buckets.page.size(); ++i) {
      const Bucket bucket = CAIRN_TRY(co_await Bucket::find(*snapshot, buckets.page[i].key.substr(table.size())));
      CAIRN_TRY(co_await search.search(bucket));
    }
  }
  co_return std::move(search.found);
}

}  // namespace cairn::objects
