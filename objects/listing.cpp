#include "objects/listing.h"

#include "objects/key_state.h"

namespace cairn::objects {
namespace {

// The order below which a key's versions have not been listed yet. If the marker was a null version that has since
// been deleted, all of them count as not listed: a repeat does less harm than a gap.
Task<Result<uint64_t>> order_of_marker(Context& context, ObjectName name, VersionId marker) {
  if (!marker.is_null()) co_return marker.order;
  const KeyState state = CAIRN_TRY(co_await KeyState::read(context.store, name));
  if (state.current.exists() && state.current->id() == 0) co_return state.current->order();
  co_return state.head->null_order() > 0 ? state.head->null_order() : std::numeric_limits<uint64_t>::max();
}

}  // namespace

Task<Result<ListEnd>> list_objects(Context& context, const Bucket& bucket, const ListQuery& query,
                                   VersionVisitor visit) {
  record::Version version;
  co_return co_await walk_keys(context.store, {{current_key(bucket.id())}}, query,
                               [&](const WalkedRow& row) -> Result<bool> {
                                 CAIRN_TRY_SYNC(metadata::parse_into(version, row.value));
                                 visit(row.key, version, true);
                                 return true;
                               });
}

Task<Result<ListEnd>> list_versions(Context& context, const Bucket& bucket, const ListQuery& query,
                                    std::optional<VersionId> after_version, VersionVisitor visit) {
  constexpr size_t kCurrentTable = 0;
  std::vector<WalkedTable> tables{{current_key(bucket.id())}, {history_table(bucket.id())}};
  uint64_t listed_order = 0;
  std::string previous_key;
  if (after_version) {
    // An older version may have become current since the last page, so the current one is looked at again.
    listed_order = CAIRN_TRY(co_await order_of_marker(context, {bucket, query.after}, *after_version));
    tables[0].resume_at = current_key(bucket.id(), query.after);
    tables[1].resume_at = metadata::key_after(history_key(bucket.id(), query.after, listed_order));
    previous_key = query.after;
  }
  record::Version version;
  co_return co_await walk_keys(context.store, std::move(tables), query, [&](const WalkedRow& row) -> Result<bool> {
    CAIRN_TRY_SYNC(metadata::parse_into(version, row.value));
    // A version that moved to the history between two scans comes by twice.
    const bool same_key = row.key == previous_key;
    if (same_key && version.order() >= listed_order) return false;
    visit(row.key, version, row.table == kCurrentTable || !same_key);
    previous_key = row.key;
    listed_order = version.order();
    return true;
  });
}

Task<Result<ListEnd>> list_uploads(Context& context, const Bucket& bucket, const ListQuery& query,
                                   std::optional<UploadId> after_upload, UploadVisitor visit) {
  WalkedTable table{upload_table(bucket.id())};
  if (after_upload) table.resume_at = metadata::key_after(upload_key(bucket.id(), query.after, *after_upload));
  record::Upload upload;
  co_return co_await walk_keys(context.store, {table}, query, [&](const WalkedRow& row) -> Result<bool> {
    CAIRN_TRY_SYNC(metadata::parse_into(upload, row.value));
    visit(row.key, UploadId{load_big_endian<uint64_t>(row.suffix)}, upload);
    return true;
  });
}

}  // namespace cairn::objects
