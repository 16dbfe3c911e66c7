// Makes a backup the store's metadata.
#pragma once

#include "metadata/backup.h"
#include "metadata/mirror/copy_set.h"

namespace cairn::metadata {

// Fills new copies, and names them in the labels last: until then the store is as it was. The result is marked as
// restored, and hands out no id that the drives may already know.
Task<Result<void>> restore(const MirrorLayout& layout, std::span<const record::Membership> labels,
                           BackupReader& backup);

}  // namespace cairn::metadata
