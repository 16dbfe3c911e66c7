// S3's operations. Each is called with the request authenticated and its bucket authorised, and either replies or
// returns the error to reply with.
#pragma once

#include "gateway/call.h"

namespace cairn::gateway {

// buckets.cpp
Task<Result<void>> list_buckets(Call& call);
Task<Result<void>> create_bucket(Call& call);
Task<Result<void>> head_bucket(Call& call);
Task<Result<void>> delete_bucket(Call& call);
Task<Result<void>> get_bucket_location(Call& call);
Task<Result<void>> get_bucket_versioning(Call& call);
Task<Result<void>> put_bucket_versioning(Call& call);

// unconfigured.cpp
Task<Result<void>> get_unconfigured(Call& call);
Task<Result<void>> get_acl(Call& call);
Task<Result<void>> put_acl(Call& call);

// listings.cpp
Task<Result<void>> list_objects(Call& call);
Task<Result<void>> list_objects_v2(Call& call);
Task<Result<void>> list_object_versions(Call& call);
Task<Result<void>> list_multipart_uploads(Call& call);

// get_object.cpp; it serves HEAD too
Task<Result<void>> get_object(Call& call);

// object_attributes.cpp
Task<Result<void>> get_object_attributes(Call& call);

// put_object.cpp
Task<Result<void>> put_object(Call& call);

// copy.cpp
Task<Result<void>> copy_object(Call& call);
Task<Result<void>> upload_part_copy(Call& call);

// delete.cpp
Task<Result<void>> delete_object(Call& call);
Task<Result<void>> delete_objects(Call& call);

// multipart.cpp
Task<Result<void>> create_multipart_upload(Call& call);
Task<Result<void>> upload_part(Call& call);
Task<Result<void>> list_parts(Call& call);
Task<Result<void>> complete_multipart_upload(Call& call);
Task<Result<void>> abort_multipart_upload(Call& call);

// tagging.cpp
Task<Result<void>> get_object_tagging(Call& call);
Task<Result<void>> put_object_tagging(Call& call);
Task<Result<void>> delete_object_tagging(Call& call);
Task<Result<void>> get_bucket_tagging(Call& call);
Task<Result<void>> put_bucket_tagging(Call& call);
Task<Result<void>> delete_bucket_tagging(Call& call);

}  // namespace cairn::gateway
