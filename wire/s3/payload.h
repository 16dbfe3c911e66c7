// A request's body with its signing taken off: whichever of S3's five payload modes it came in, this is the content.
#pragma once

#include <memory>

#include "base/byte_source.h"
#include "wire/s3/signature_v4.h"

namespace cairn::wire {

// Bytes are handed out before their signature or hash is checked. Act on none until `ended`.
class Payload : public ByteSource {
 public:
  // The value that an aws-chunked body gave a header after its last chunk. Known once `ended`.
  virtual std::optional<std::string_view> trailer(std::string_view /*name*/) const { return std::nullopt; }
};

// `mode` is the value of x-amz-content-sha256, which decides alone. Signed chunks need `signatures`.
Result<std::unique_ptr<Payload>> open_payload(ByteSource& body, const Request& request, std::string_view mode,
                                              std::optional<v4::ChunkSignatures> signatures);

}  // namespace cairn::wire
