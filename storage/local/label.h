// The file by which a drive is known, wherever it is mounted. These calls block.
#pragma once

#include <filesystem>

#include "base/result.h"
#include "storage/local/label.pb.h"

namespace cairn::storage {

// What lies at the top of a drive.
inline constexpr std::string_view kLabelFile = "label";
inline constexpr std::string_view kShardsFolder = "shards";
inline constexpr std::string_view kMetadataFolder = "metadata";
inline constexpr std::string_view kBallastFile = "ballast";
inline constexpr std::string_view kProbeFile = "probe";

// Errc::absent if there is none, Errc::corrupt if it is damaged, Errc::not_implemented if a later release wrote it.
Result<record::Label> read_label(const std::filesystem::path& folder);

// Whether a file can be written to the folder, and flushed. Leaves none behind.
Result<void> probe_writing(const std::filesystem::path& folder);

// After a power cut the drive has its old label or this one; after success, this one.
Result<void> write_label(const std::filesystem::path& folder, const record::Label& label);

}  // namespace cairn::storage
