// The checksums that an S3 client may attach to an object, behind one interface. Digests are raw big-endian bytes,
// which S3 sends in base64. A Checksummer is used by one thread at a time; any thread may call the functions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

struct evp_md_ctx_st;

namespace cairn {

// The values are stored.
enum class ChecksumAlgorithm { crc32 = 1, crc32c, crc64nvme, sha1, sha256 };

inline constexpr std::array kChecksumAlgorithms{ChecksumAlgorithm::crc32, ChecksumAlgorithm::crc32c,
                                                ChecksumAlgorithm::crc64nvme, ChecksumAlgorithm::sha1,
                                                ChecksumAlgorithm::sha256};

// As S3 spells it: "CRC32", "CRC32C", "CRC64NVME", "SHA1" or "SHA256".
std::string_view name_of(ChecksumAlgorithm algorithm);

// Takes any letter case.
std::optional<ChecksumAlgorithm> checksum_algorithm_named(std::string_view name);

size_t digest_bytes(ChecksumAlgorithm algorithm);

// Only CRCs can be combined.
bool is_crc(ChecksumAlgorithm algorithm);

// The checksum of bytes that arrive in pieces.
class Checksummer {
 public:
  explicit Checksummer(ChecksumAlgorithm algorithm);

  ChecksumAlgorithm algorithm() const { return algorithm_; }

  void update(ConstBytes bytes);

  // The digest of everything given. Call it once, and nothing after it.
  std::string finish();

 private:
  struct FreeContext {
    void operator()(evp_md_ctx_st* context) const;
  };

  ChecksumAlgorithm algorithm_;
  uint64_t crc_ = 0;
  std::unique_ptr<evp_md_ctx_st, FreeContext> sha_;  // null for a CRC
};

std::string checksum(ChecksumAlgorithm algorithm, ConstBytes bytes);

// The digest of two runs of bytes joined. `algorithm` must be a CRC, and both digests must have its length.
std::string combine_crcs(ChecksumAlgorithm algorithm, std::string_view first, std::string_view second,
                         uint64_t second_bytes);

}  // namespace cairn
