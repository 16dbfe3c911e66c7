#include "metadata/schema.h"

#include "metadata/records.h"
#include "metadata/tables.h"

namespace cairn::metadata {
namespace {

Task<Result<void>> check_or_stamp(Store& store) {
  const std::string key = make_key(Table::schema);
  const Row row = CAIRN_TRY(co_await store.get(key));
  if (row.exists()) {
    if (row.value == big_endian(kSchemaVersion)) co_return {};
    co_return fail(Errc::not_implemented, "the metadata was written by a later release of cairn; use that release");
  }
  Batch batch;
  batch.require(key, kAbsent);
  batch.put(key, big_endian(kSchemaVersion));
  CAIRN_TRY(co_await store.commit(std::move(batch)));
  co_return {};
}

}  // namespace

Task<Result<void>> check_schema(Store& store) {
  co_return co_await retry_on_conflict([&] { return check_or_stamp(store); });
}

}  // namespace cairn::metadata
