// Multipart uploads, up to their completion. Each attempt at a part has its own blob.
#pragma once

#include "objects/contents.h"

namespace cairn::objects {

std::string to_string(UploadId id);

struct Upload {
  // Errc::no_such_upload if there is none.
  static Task<Result<Upload>> find(Context& context, ObjectName name, UploadId id);

  std::string key() const { return upload_key(name.bucket.id(), name.key, id); }

  ObjectName name;
  UploadId id;
  metadata::Stored<record::Upload> stored;
};

// Errc::no_such_upload if `text` could name none.
Result<UploadId> parse_upload_id(std::string_view text);

Task<Result<UploadId>> create_upload(Context& context, ObjectName name, record::Upload upload);

// Replaces any part of that number. Errc::conflict if blobs that `content` shares are gone, or the part was replaced
// meanwhile.
Task<Result<record::UploadedPart>> try_put_part(Context& context, const Upload& upload, uint32_t number,
                                                const NewContent& content);

struct NumberedPart {
  uint32_t number;
  metadata::Stored<record::UploadedPart> stored;
};

// Up to `limit` parts, in order, from the one after number `after`.
Task<Result<std::vector<NumberedPart>>> list_parts(Context& context, UploadId id, uint32_t after, size_t limit);

// Erases the upload and all its parts in the transaction, which fails if a part changes meanwhile. Returns the parts:
// their references are now the caller's.
Task<Result<std::vector<NumberedPart>>> retire(Context& context, Transaction& transaction, const Upload& upload);

Task<Result<void>> abort_upload(Context& context, ObjectName name, UploadId id);
Task<Result<void>> abort_all_uploads(Context& context, const Bucket& bucket);

}  // namespace cairn::objects
