// Everything that is computed over a content's bytes. Used from one event loop.
#pragma once

#include "base/digest/hash_pool.h"
#include "objects/version.h"

namespace cairn::objects {

class Digests {
 public:
  // `chosen` is computed beside the MD5 and the CRC-64.
  Digests(HashPools& pools, std::optional<ChecksumAlgorithm> chosen, std::optional<std::string> required_sha256 = {});

  Task<> update(Slice piece);

  // With its size and its digests, and no blobs. Fails if the bytes do not have the required SHA-256.
  Task<Result<record::Content>> finish();

 private:
  std::optional<ChecksumAlgorithm> chosen_;
  std::optional<std::string> required_sha256_;
  HashStream md5_;
  Checksummer crc64_{ChecksumAlgorithm::crc64nvme};
  std::optional<HashStream> sha256_;
  std::optional<Checksummer> other_;
  uint64_t size_bytes_ = 0;
};

}  // namespace cairn::objects
