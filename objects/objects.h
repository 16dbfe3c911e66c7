// Finding, writing, copying, tagging and deleting objects. Conditions on the target are checked in the commit.
#pragma once

#include "objects/conditions.h"
#include "objects/contents.h"
#include "objects/limits.h"

namespace cairn::objects {

// The version named, or else the latest. It may be a delete marker. Errc::no_such_key or Errc::no_such_version.
Task<Result<Object>> find_object(Context& context, ObjectName name, std::optional<VersionId> id);

// The error that S3 gives for finding a delete marker; success for any other version.
Result<void> refuse_delete_marker(const record::Version& version, bool named_by_id);

// Returns the new version once it is durable and visible.
Task<Result<record::Version>> put_object(Context& context, ObjectName name, const NewContent& content,
                                         const record::Attributes& attributes, const Conditions& conditions);

// The same for a copy, which shares the source's blobs and keeps its ETag and its parts. It reads the bytes only for a
// checksum that the source lacks. Errc::conflict if the source has gone: find it again.
Task<Result<record::Version>> copy_object(Context& context, const Object& source, ObjectName target,
                                          const record::Attributes& attributes,
                                          std::optional<ChecksumAlgorithm> algorithm, const Conditions& conditions);

Task<Result<VersionId>> set_object_tags(Context& context, ObjectName name, std::optional<VersionId> id,
                                        const Pairs& tags);

struct Deletion {
  std::optional<VersionId> version = {};  // that was removed, or of the marker that was made
  bool is_delete_marker = false;
};

// Succeeds if there is nothing to delete.
Task<Result<Deletion>> delete_object(Context& context, ObjectName name, std::optional<VersionId> id,
                                     std::optional<std::string_view> if_match);

}  // namespace cairn::objects
