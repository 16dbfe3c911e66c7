// S3's limits on names and sizes.
#pragma once

#include <string_view>

#include "base/bytes.h"
#include "base/result.h"
#include "objects/records.pb.h"

namespace cairn::objects {

inline constexpr size_t kMaxKeyBytes = 1024;
inline constexpr size_t kMaxUserMetadataBytes = 2_KiB;
inline constexpr size_t kMaxStoredHeaderBytes = 8_KiB;
inline constexpr uint64_t kMaxUploadBytes = 5_GiB;  // of one PUT or one part
inline constexpr uint64_t kMinPartBytes = 5_MiB;    // but for the last
inline constexpr uint32_t kMaxParts = 10'000;
inline constexpr int kMaxObjectTags = 10;
inline constexpr int kMaxBucketTags = 50;

using Pairs = google::protobuf::RepeatedPtrField<record::Pair>;

Result<void> check_bucket_name(std::string_view name);
Result<void> check_key(std::string_view key);
Result<void> check_upload_size(uint64_t bytes);
Result<void> check_attributes(const record::Attributes& attributes);
Result<void> check_tags(const Pairs& tags, int max_count);

}  // namespace cairn::objects
