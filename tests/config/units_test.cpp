#include "config/units.h"

#include <gmock/gmock.h>

#include "base/bytes.h"

namespace cairn::config {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

template <class T>
std::string mistake_in(const Result<T>& result) {
  return failed_with(result, Errc::invalid_argument) ? result.error().message : "accepted";
}

TEST(UnitsTest, ACountIsPlainDigitsWithinItsBounds) {
  EXPECT_EQ(parse_count("1", 1, 10), 1);
  EXPECT_EQ(parse_count("010", 1, 10), 10);
  for (const char* text : {"0", "11", "", "-1", "1.0", "1,0", "0x2", "two", "99999999999999999999"}) {
    EXPECT_THAT(mistake_in(parse_count(text, 1, 10)), HasSubstr("is not a whole number from 1 to 10")) << text;
  }
}

TEST(UnitsTest, SizesInKbToPbAreDecimal) {
  for (const char* text : {"2GB", "2 gb", "2000MB", "0.002TB", "2000000 kB", "2000000000", "2000000000 bytes"}) {
    EXPECT_EQ(parse_bytes(text), 2'000'000'000) << text;
  }
}

TEST(UnitsTest, OtherSizesAreBinary) {
  for (const char* text : {"1.5GiB", "1.5 gib", "1.5Gi", "1.5g", "1536M", "1572864k"}) {
    EXPECT_EQ(parse_bytes(text), 1536_MiB) << text;
  }
}

TEST(UnitsTest, SizesAreExactUpToTheLargest) {
  EXPECT_EQ(parse_bytes("4.35kB"), 4350);
  EXPECT_EQ(parse_bytes("18446744073709551615"), UINT64_MAX);
  for (const char* text : {"18446744073709551616", "16384PiB", "9999999999999999999999999999999999999999999PB"}) {
    EXPECT_THAT(mistake_in(parse_bytes(text)), HasSubstr("too large")) << text;
  }
}

TEST(UnitsTest, RefusesWhatIsNotClearlyASize) {
  for (const char* text : {"", "GB", "-1GB", "1,5GB", "1.5", "1.000", "1 000", "1e9", "50%", "2GB/s", "2 gigs"}) {
    EXPECT_THAT(mistake_in(parse_bytes(text)), HasSubstr("is not a size")) << text;
  }
}

TEST(UnitsTest, ADurationHasManySpellings) {
  for (const char* text : {"72h", "72H", "3d", "3 days", "2 Days 24 hours", "4320m", "71h59m60s", "259200000ms"}) {
    EXPECT_EQ(parse_duration(text), 72h) << text;
  }
  EXPECT_EQ(parse_duration("1.5h"), 90min);
  EXPECT_EQ(parse_duration("1y1w"), 372 * 24h);
  EXPECT_EQ(parse_duration("0"), 0s);
}

TEST(UnitsTest, RefusesWhatIsNotClearlyADuration) {
  for (const char* text : {"", "60", "1h30", "h", "-5s", "1,5h", "01:30", "2 months"}) {
    EXPECT_THAT(mistake_in(parse_duration(text)), HasSubstr("is not a duration")) << text;
  }
  EXPECT_THAT(mistake_in(parse_duration("6M")), HasSubstr("minutes or months"));
}

TEST(UnitsTest, RefusesADurationThatWouldOverflowAClock) {
  EXPECT_EQ(parse_duration("200y"), 200 * 365 * 24h);
  for (const char* text : {"200y1ms", "99999999999999999999999999999999999999999y"}) {
    EXPECT_THAT(mistake_in(parse_duration(text)), HasSubstr("longer than 200 years")) << text;
  }
}

}  // namespace
}  // namespace cairn::config
