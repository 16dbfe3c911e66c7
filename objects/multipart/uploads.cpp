#include "objects/multipart/uploads.h"

#include "base/encoding.h"
#include "base/text.h"
#include "objects/limits.h"

namespace cairn::objects {
namespace {

using metadata::Range;
using metadata::retry_on_conflict;

std::unexpected<Error> no_such_upload() {
  return fail(Errc::no_such_upload, "there is no such upload for this key; it may have been completed or aborted");
}

Task<Result<void>> try_create(Context& context, ObjectName name, UploadId id, const record::Upload& upload) {
  Transaction transaction = CAIRN_TRY(co_await Transaction::begin(context.store, name.bucket));
  transaction.batch.put(upload_key(name.bucket.id(), name.key, id), upload.SerializeAsString());
  co_return co_await transaction.commit();
}

Task<Result<void>> try_abort(Context& context, ObjectName name, UploadId id) {
  Transaction transaction = CAIRN_TRY(co_await Transaction::begin(context.store, name.bucket));
  const Upload upload = CAIRN_TRY(co_await Upload::find(context, name, id));
  for (const NumberedPart& part : CAIRN_TRY(co_await retire(context, transaction, upload))) {
    transaction.release(part.stored->content());
  }
  co_return co_await transaction.commit();
}

}  // namespace

std::string to_string(UploadId id) { return to_hex(big_endian(std::to_underlying(id))); }

Result<UploadId> parse_upload_id(std::string_view text) {
  const auto bytes = from_hex(text);
  if (!bytes || bytes->size() != sizeof(UploadId)) return no_such_upload();
  return UploadId{load_big_endian<uint64_t>(*bytes)};
}

Task<Result<Upload>> Upload::find(Context& context, ObjectName name, UploadId id) {
  auto stored =
      CAIRN_TRY(co_await metadata::load<record::Upload>(context.store, upload_key(name.bucket.id(), name.key, id)));
  if (!stored.exists()) co_return no_such_upload();
  co_return Upload{name, id, std::move(stored)};
}

Task<Result<UploadId>> create_upload(Context& context, ObjectName name, record::Upload upload) {
  CAIRN_TRY(co_await check_room(context));
  const UploadId id{CAIRN_TRY(co_await context.ids.next())};
  upload.set_started_ms(to_unix_ms(wall_time()));
  CAIRN_TRY(co_await retry_on_conflict([&] { return try_create(context, name, id, upload); }));
  co_return id;
}

Task<Result<record::UploadedPart>> try_put_part(Context& context, const Upload& upload, uint32_t number,
                                                const NewContent& content) {
  Transaction transaction = CAIRN_TRY(co_await Transaction::begin(context.store, upload.name.bucket));
  const Upload latest = CAIRN_TRY(co_await Upload::find(context, upload.name, upload.id));
  transaction.batch.require(latest.key(), latest.stored.revision);

  const std::string key = uploaded_part_key(upload.id, number);
  auto part = CAIRN_TRY(co_await metadata::load<record::UploadedPart>(context.store, key));
  transaction.batch.require(key, part.revision);
  transaction.release(part->content());
  content.join(transaction);
  *part->mutable_content() = content.content;
  part->set_modified_ms(to_unix_ms(wall_time()));
  transaction.batch.put(key, part->SerializeAsString());
  CAIRN_TRY(co_await transaction.commit());
  co_return std::move(part.record);
}

Task<Result<std::vector<NumberedPart>>> list_parts(Context& context, UploadId id, uint32_t after, size_t limit) {
  Range rest = Range::with_prefix(uploaded_part_prefix(id));
  std::vector<NumberedPart> parts;
  for (bool more = true; more && parts.size() < limit;) {
    rest.begin = metadata::key_after(uploaded_part_key(id, parts.empty() ? after : parts.back().number));
    const metadata::Page page = CAIRN_TRY(co_await context.store.scan(rest, limit - parts.size()));
    for (size_t i = 0; i < page.size(); ++i) {
      const metadata::Page::View row = page[i];
      parts.push_back({load_big_endian<uint32_t>(row.key.substr(row.key.size() - sizeof(uint32_t))),
                       {CAIRN_TRY(metadata::parse<record::UploadedPart>(row.value)), row.revision}});
    }
    more = page.more;
  }
  co_return parts;
}

Task<Result<std::vector<NumberedPart>>> retire(Context& context, Transaction& transaction, const Upload& upload) {
  std::vector<NumberedPart> parts = CAIRN_TRY(co_await list_parts(context, upload.id, 0, kMaxParts));
  metadata::Batch& batch = transaction.batch;
  batch.require(upload.key(), upload.stored.revision);
  batch.erase(upload.key());
  for (const NumberedPart& part : parts) {
    batch.require(uploaded_part_key(upload.id, part.number), part.stored.revision);
    batch.erase(uploaded_part_key(upload.id, part.number));
  }
  batch.require_no_others(Range::with_prefix(uploaded_part_prefix(upload.id)));
  co_return parts;
}

Task<Result<void>> abort_upload(Context& context, ObjectName name, UploadId id) {
  return retry_on_conflict([&context, name, id] { return try_abort(context, name, id); });
}

Task<Result<void>> abort_all_uploads(Context& context, const Bucket& bucket) {
  constexpr size_t kUploadsPerPage = 256;
  const std::string table = upload_table(bucket.id());
  for (bool more = true; more;) {
    const metadata::Page page = CAIRN_TRY(co_await context.store.scan(Range::with_prefix(table), kUploadsPerPage));
    for (size_t i = 0; i < page.size(); ++i) {
      std::string_view id = page[i].key.substr(table.size());
      const std::string_view key = take_until(id, kEndOfKey.front());
      const auto aborted = co_await abort_upload(context, {bucket, key}, UploadId{load_big_endian<uint64_t>(id)});
      if (!aborted && !failed_with(aborted, Errc::no_such_upload)) co_return aborted;
    }
    more = page.more;
  }
  co_return {};
}

}  // namespace cairn::objects
