#include "objects/buckets.h"

#include "objects/limits.h"
#include "objects/multipart/uploads.h"
#include "objects/transaction.h"

namespace cairn::objects {
namespace {

using metadata::Range;

Task<Result<void>> try_update_bucket(Context& context, const Bucket& bucket,
                                     const std::function<void(record::Bucket&)>& change) {
  Transaction transaction = CAIRN_TRY(co_await Transaction::begin(context.store, bucket));
  change(transaction.bucket.stored.record);
  transaction.batch.put(bucket_key(bucket.name), transaction.bucket.stored->SerializeAsString());
  co_return co_await transaction.commit();
}

Task<Result<void>> try_delete_bucket(Context& context, const Bucket& bucket) {
  Transaction transaction = CAIRN_TRY(co_await Transaction::begin(context.store, bucket));
  const std::array versions{Range::with_prefix(current_key(bucket.id())),
                            Range::with_prefix(history_table(bucket.id()))};
  for (const metadata::Page& page : CAIRN_TRY(co_await context.store.scan_together(versions, 1))) {
    if (!page.empty()) co_return fail(Errc::bucket_not_empty, "The bucket you tried to delete is not empty");
  }
  CAIRN_TRY(co_await abort_all_uploads(context, bucket));

  for (const Range& range : versions) transaction.batch.require_no_others(range);
  transaction.batch.require_no_others(Range::with_prefix(upload_table(bucket.id())));
  transaction.batch.erase(bucket_key(bucket.name));
  transaction.batch.erase(owned_bucket_key(bucket.stored->owner().id(), bucket.name));
  co_return co_await transaction.commit();
}

}  // namespace

Task<Result<void>> create_bucket(Context& context, std::string_view name, const record::Owner& owner,
                                 metadata::Batch conditions) {
  CAIRN_TRY(check_bucket_name(name));
  auto bucket = CAIRN_TRY(co_await metadata::load<record::Bucket>(context.store, bucket_key(name)));
  if (bucket.exists()) {
    if (bucket->owner().id() == owner.id()) co_return {};
    co_return fail(Errc::bucket_already_exists, "another user has a bucket of that name; choose a different one");
  }
  bucket->set_id(CAIRN_TRY(co_await context.ids.next()));
  *bucket->mutable_owner() = owner;
  bucket->set_created_ms(to_unix_ms(wall_time()));
  bucket->set_epoch(1);

  metadata::Batch batch = std::move(conditions);
  batch.require(bucket_key(name), metadata::kAbsent);
  batch.put(bucket_key(name), bucket->SerializeAsString());
  batch.put(owned_bucket_key(owner.id(), name), big_endian<uint64_t>(bucket->created_ms()));
  CAIRN_TRY(co_await context.store.commit(std::move(batch)));
  co_return {};
}

Task<Result<void>> update_bucket(Context& context, const Bucket& bucket, std::function<void(record::Bucket&)> change) {
  co_return co_await metadata::retry_on_conflict([&] { return try_update_bucket(context, bucket, change); });
}

Task<Result<void>> delete_bucket(Context& context, const Bucket& bucket) {
  return metadata::retry_on_conflict([&] { return try_delete_bucket(context, bucket); });
}

Task<Result<BucketListing>> list_buckets(Context& context, uint64_t owner, std::string_view prefix,
                                         std::string_view after, size_t limit) {
  Range range = Range::with_prefix(owned_bucket_key(owner, prefix));
  range.begin = std::max(range.begin, metadata::key_after(owned_bucket_key(owner, after)));
  const metadata::Page page = CAIRN_TRY(co_await context.store.scan(range, limit + 1));
  const size_t name_offset = owned_bucket_key(owner).size();
  BucketListing listing{.truncated = page.size() > limit};
  for (size_t i = 0; i < std::min(page.size(), limit); ++i) {
    const auto created_ms = static_cast<int64_t>(load_big_endian<uint64_t>(page[i].value));
    listing.buckets.push_back({std::string(page[i].key.substr(name_offset)), from_unix_ms(created_ms)});
  }
  co_return listing;
}

void require_no_buckets(metadata::Batch& batch, uint64_t owner) {
  batch.require_no_others(Range::with_prefix(owned_bucket_key(owner)));
}

}  // namespace cairn::objects
