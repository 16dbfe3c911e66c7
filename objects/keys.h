// This layer's identifiers and metadata keys. An object's key holds no NUL, so a NUL can end it.
#pragma once

#include "metadata/tables.h"

namespace cairn::objects {

enum class BucketId : uint64_t {};
enum class UploadId : uint64_t {};

inline std::string bucket_key(std::string_view name) { return make_key(metadata::Table::bucket, name); }
inline std::string owned_bucket_key(uint64_t owner, std::string_view name = {}) {
  return make_key(metadata::Table::bucket_by_owner, owner, name);
}

// Only what a plain GET finds, so that a listing never wades through older versions or delete markers.
inline std::string current_key(BucketId bucket, std::string_view key = {}) {
  return make_key(metadata::Table::current_version, bucket, key);
}

inline constexpr std::string_view kEndOfKey{"\0", 1};

// Every other version, newest first.
inline std::string history_table(BucketId bucket) { return make_key(metadata::Table::older_version, bucket); }
inline std::string history_prefix(BucketId bucket, std::string_view key) {
  return make_key(metadata::Table::older_version, bucket, key, kEndOfKey);
}
inline std::string history_key(BucketId bucket, std::string_view key, uint64_t order) {
  return history_prefix(bucket, key) + big_endian(~order);
}
inline std::string history_head_key(BucketId bucket, std::string_view key) {
  return make_key(metadata::Table::history_head, bucket, key);
}

inline std::string part_page_key(uint64_t list, uint32_t page) {
  return make_key(metadata::Table::part_page, list, page);
}

inline std::string upload_table(BucketId bucket) { return make_key(metadata::Table::upload, bucket); }
inline std::string upload_key(BucketId bucket, std::string_view key, UploadId upload) {
  return make_key(metadata::Table::upload, bucket, key, kEndOfKey, upload);
}
inline std::string uploaded_part_prefix(UploadId upload) { return make_key(metadata::Table::uploaded_part, upload); }
inline std::string uploaded_part_key(UploadId upload, uint32_t number) {
  return make_key(metadata::Table::uploaded_part, upload, number);
}

}  // namespace cairn::objects
