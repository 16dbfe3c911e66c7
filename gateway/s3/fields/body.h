// Takes a request's body in, and checks it against every digest that came with it.
#pragma once

#include "gateway/call.h"
#include "objects/contents.h"
#include "wire/s3/xml_reader.h"

namespace cairn::gateway {

// Stores the body of a PUT. If `required` is set, the client may send no checksum of another algorithm.
Task<Result<objects::NewContent>> receive_body(Call& call, std::optional<ChecksumAlgorithm> required = std::nullopt);

enum class BodyChecksum {
  optional,
  required,
  of_the_object,  // an x-amz-checksum- header is not about the body
};

// The whole of a body that holds no object data.
Task<Result<std::string>> read_small_body(Call& call, BodyChecksum checksum = BodyChecksum::optional);

Task<Result<wire::XmlElement>> read_xml(Call& call, std::string_view root,
                                        BodyChecksum checksum = BodyChecksum::optional);

}  // namespace cairn::gateway
