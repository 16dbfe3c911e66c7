#include "storage/blobs/references.h"

#include "storage/blobs/pending_blob.h"

namespace cairn::storage {

Task<Result<void>> References::join(metadata::Batch& batch, metadata::Reader& store) const {
  for (const auto [id, change] : change_by_blob_) {
    if (change == 0) continue;
    auto blob = CAIRN_TRY(co_await metadata::load<record::Blob>(store, blob_key(id)));
    if (!blob.exists() && change > 0) co_return fail(Errc::conflict, "the bytes to be shared were deleted");
    batch.require(blob_key(id), blob.revision);

    if (const int64_t references = static_cast<int64_t>(blob->references()) + change; references > 0) {
      blob->set_references(references);
      batch.put(blob_key(id), blob->SerializeAsString());
      continue;
    }
    batch.erase(blob_key(id));
    for (const auto& [segment, bytes] : bytes_by_segment(blob.record)) {
      batch.erase(content_key(segment, id));
      batch.put(review_key(segment), {});
    }
  }
  co_return {};
}

}  // namespace cairn::storage
