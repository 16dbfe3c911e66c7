#include "base/digest/checksum.h"

#include <openssl/evp.h>

#include "base/check.h"
#include "base/digest/crc.h"
#include "base/text.h"

namespace cairn {
namespace {

struct Description {
  std::string_view name;
  size_t digest_bytes;
};

// In the order of kChecksumAlgorithms.
constexpr std::array<Description, kChecksumAlgorithms.size()> kDescriptions{
    {{"CRC32", 4}, {"CRC32C", 4}, {"CRC64NVME", 8}, {"SHA1", 20}, {"SHA256", 32}}};

const Description& describe(ChecksumAlgorithm algorithm) {
  const size_t index = static_cast<size_t>(algorithm) - 1;
  CAIRN_CHECK(index < kDescriptions.size());
  return kDescriptions[index];
}

// Fetched once, because EVP_sha256() and its like take a lock to look the algorithm up at every use.
const EVP_MD* sha_method(ChecksumAlgorithm algorithm) {
  static const EVP_MD* const sha1 = EVP_MD_fetch(nullptr, "SHA1", nullptr);
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return algorithm == ChecksumAlgorithm::sha1 ? sha1 : sha256;
}

}  // namespace

std::string_view name_of(ChecksumAlgorithm algorithm) { return describe(algorithm).name; }

std::optional<ChecksumAlgorithm> checksum_algorithm_named(std::string_view name) {
  for (const ChecksumAlgorithm algorithm : kChecksumAlgorithms) {
    if (equal_ignoring_case(name, name_of(algorithm))) return algorithm;
  }
  return std::nullopt;
}

size_t digest_bytes(ChecksumAlgorithm algorithm) { return describe(algorithm).digest_bytes; }

bool is_crc(ChecksumAlgorithm algorithm) {
  return algorithm == ChecksumAlgorithm::crc32 || algorithm == ChecksumAlgorithm::crc32c ||
         algorithm == ChecksumAlgorithm::crc64nvme;
}

void Checksummer::FreeContext::operator()(EVP_MD_CTX* context) const { EVP_MD_CTX_free(context); }

Checksummer::Checksummer(ChecksumAlgorithm algorithm) : algorithm_(algorithm) {
  if (is_crc(algorithm)) return;
  sha_.reset(EVP_MD_CTX_new());
  CAIRN_CHECK(sha_ && EVP_DigestInit_ex(sha_.get(), sha_method(algorithm), nullptr) == 1);
}

void Checksummer::update(ConstBytes bytes) {
  switch (algorithm_) {
    case ChecksumAlgorithm::crc32:
      crc_ = crc32(static_cast<uint32_t>(crc_), bytes);
      break;
    case ChecksumAlgorithm::crc32c:
      crc_ = crc32c(static_cast<uint32_t>(crc_), bytes);
      break;
    case ChecksumAlgorithm::crc64nvme:
      crc_ = crc64nvme(crc_, bytes);
      break;
    case ChecksumAlgorithm::sha1:
    case ChecksumAlgorithm::sha256:
      CAIRN_CHECK(EVP_DigestUpdate(sha_.get(), bytes.data(), bytes.size()) == 1);
      break;
  }
}

std::string Checksummer::finish() {
  if (is_crc(algorithm_)) return big_endian(crc_).substr(sizeof crc_ - digest_bytes(algorithm_));
  std::string digest(digest_bytes(algorithm_), '\0');
  CAIRN_CHECK(EVP_DigestFinal_ex(sha_.get(), mutable_bytes_of(digest).data(), nullptr) == 1);
  return digest;
}

std::string checksum(ChecksumAlgorithm algorithm, ConstBytes bytes) {
  Checksummer checksummer(algorithm);
  checksummer.update(bytes);
  return checksummer.finish();
}

std::string combine_crcs(ChecksumAlgorithm algorithm, std::string_view first, std::string_view second,
                         uint64_t second_bytes) {
  CAIRN_CHECK(is_crc(algorithm));
  CAIRN_CHECK(first.size() == digest_bytes(algorithm) && second.size() == first.size());
  if (algorithm == ChecksumAlgorithm::crc64nvme) {
    return big_endian(
        crc64nvme_combine(load_big_endian<uint64_t>(first), load_big_endian<uint64_t>(second), second_bytes));
  }
  const auto combine = algorithm == ChecksumAlgorithm::crc32 ? crc32_combine : crc32c_combine;
  return big_endian(combine(load_big_endian<uint32_t>(first), load_big_endian<uint32_t>(second), second_bytes));
}

}  // namespace cairn
