#include "base/digest/checksum.h"

#include <gtest/gtest.h>

#include <utility>

#include "base/encoding.h"
#include "base/text.h"
#include "tests/base/digest/seeded_bytes.h"

namespace cairn {
namespace {

TEST(ChecksumTest, GivesThePublishedCheckValuesInBigEndianOrder) {
  const ConstBytes digits = bytes_of("123456789");
  EXPECT_EQ(to_hex(checksum(ChecksumAlgorithm::crc32, digits)), "cbf43926");
  EXPECT_EQ(to_hex(checksum(ChecksumAlgorithm::crc32c, digits)), "e3069283");
  EXPECT_EQ(to_hex(checksum(ChecksumAlgorithm::crc64nvme, digits)), "ae8b14860a799888");
  EXPECT_EQ(to_hex(checksum(ChecksumAlgorithm::sha1, digits)), "f7c3bc1d808e04732adf679965ccc34ca7ae3441");
  EXPECT_EQ(to_hex(checksum(ChecksumAlgorithm::sha256, digits)),
            "15e2b0d3c33891ebb0f1ef609ec419420c20e320ce94c65fbc8c3312448eb225");
}

TEST(ChecksumTest, ADigestOfNothingHasItsFullLength) {
  for (const auto algorithm : kChecksumAlgorithms) EXPECT_EQ(checksum(algorithm, {}).size(), digest_bytes(algorithm));
}

TEST(ChecksumTest, KeepsItsStoredValuesAndS3Names) {
  std::string table;
  for (const auto algorithm : kChecksumAlgorithms) {
    table += std::to_string(std::to_underlying(algorithm)) + "=" + std::string(name_of(algorithm)) + " ";
  }
  EXPECT_EQ(table, "1=CRC32 2=CRC32C 3=CRC64NVME 4=SHA1 5=SHA256 ");
}

TEST(ChecksumTest, FindsOnlyWholeNamesInAnyLetterCase) {
  for (const auto algorithm : kChecksumAlgorithms) {
    EXPECT_EQ(checksum_algorithm_named(name_of(algorithm)), algorithm);
    EXPECT_EQ(checksum_algorithm_named(to_lower(name_of(algorithm))), algorithm);
  }
  for (const char* name : {"", "CRC", "CRC32CC", "MD5"}) EXPECT_EQ(checksum_algorithm_named(name), std::nullopt);
}

TEST(ChecksumTest, AChecksummerCarriesOnAfterAMove) {
  const auto bytes = seeded_bytes(5000);
  for (const auto algorithm : kChecksumAlgorithms) {
    Checksummer first(algorithm);
    first.update(ConstBytes(bytes).first(1001));
    Checksummer second = std::move(first);
    second.update({});
    second.update(ConstBytes(bytes).subspan(1001));
    EXPECT_EQ(second.finish(), checksum(algorithm, bytes)) << name_of(algorithm);
  }
}

TEST(ChecksumTest, TheCrcsOfPartsCombineIntoTheCrcOfTheWhole) {
  const auto buffer = seeded_bytes(5000);
  const ConstBytes bytes = buffer;
  for (const auto algorithm : {ChecksumAlgorithm::crc32, ChecksumAlgorithm::crc32c, ChecksumAlgorithm::crc64nvme}) {
    const std::string first = checksum(algorithm, bytes.first(1001));
    const std::string second = checksum(algorithm, bytes.subspan(1001));
    EXPECT_EQ(combine_crcs(algorithm, first, second, 3999), checksum(algorithm, bytes)) << name_of(algorithm);
  }
}

}  // namespace
}  // namespace cairn
