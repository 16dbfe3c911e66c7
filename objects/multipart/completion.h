// Turns an upload's parts into an object, in one commit that moves no data.
#pragma once

#include "objects/conditions.h"
#include "objects/multipart/uploads.h"

namespace cairn::objects {

struct Completion {
  struct Part {
    uint32_t number;
    std::string etag;
    std::vector<Checksum> checksums = {};
  };

  std::vector<Part> parts;

  // What the client expects of the whole, if it said.
  std::optional<Checksum> checksum = {};
  std::optional<bool> checksum_is_composite = {};
  std::optional<uint64_t> size_bytes = {};
};

// A repeat of a completion that succeeded succeeds too, for as long as its version is the current one.
Task<Result<record::Version>> complete_upload(Context& context, ObjectName name, UploadId id,
                                              const Completion& completion, const Conditions& conditions);

}  // namespace cairn::objects
