// Everything that is computed over a content's bytes. Used from one event loop.
#pragma once

#include "base/digest/md5_pool.h"
#include "objects/version.h"

namespace cairn::objects {

class Digests {
 public:
  // `chosen` is computed beside the MD5 and the CRC-64.
  Digests(Md5Pool& pool, std::optional<ChecksumAlgorithm> chosen);

  Task<> update(Slice piece);

  // With its size and its digests, and no blobs.
  Task<record::Content> finish();

 private:
  Md5Stream md5_;
  Checksummer crc64_{ChecksumAlgorithm::crc64nvme};
  std::optional<ChecksumAlgorithm> algorithm_;
  std::optional<Checksummer> chosen_;  // unless that is the CRC-64
  uint64_t size_bytes_ = 0;
};

}  // namespace cairn::objects
