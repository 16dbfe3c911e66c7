#include "objects/transaction.h"

namespace cairn::objects {

Task<Result<Transaction>> Transaction::begin(metadata::Store& store, const Bucket& bucket) {
  Transaction transaction{store, CAIRN_TRY(co_await bucket.reload(store))};
  transaction.batch.require(bucket_key(bucket.name), transaction.bucket.stored.revision);
  co_return transaction;
}

Task<Result<void>> Transaction::commit() {
  CAIRN_TRY(co_await references.join(batch, store));
  CAIRN_TRY(co_await store.commit(std::move(batch)));
  co_return {};
}

void Transaction::share(const record::Content& content) {
  for (const auto& blob : content.blobs()) references.add(storage::BlobId{blob.id()});
}

void Transaction::release(const record::Content& content) {
  for (const auto& blob : content.blobs()) references.drop(storage::BlobId{blob.id()});
}

}  // namespace cairn::objects
