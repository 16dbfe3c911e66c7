#include <gtest/gtest.h>

#include "base/encoding.h"
#include "base/text.h"
#include "base/time.h"

namespace cairn {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;

constexpr WallTime kLeapDay = std::chrono::sys_days(2028y / 2 / 29) + 23h + 5min + 9s;

TEST(Time, IsWrittenInEachOfS3sFormsWithoutMilliseconds) {
  std::string iso;
  append_iso_time(iso, kLeapDay + 999ms);
  EXPECT_EQ(iso, "2028-02-29T23:05:09.000Z");
  EXPECT_EQ(http_time(kLeapDay + 999ms), "Tue, 29 Feb 2028 23:05:09 GMT");
  EXPECT_EQ(compact_time(kLeapDay + 999ms), "20280229T230509Z");
}

TEST(Time, IsReadInEveryFormThatClientsSend) {
  for (const auto* text :
       {"Tue, 29 Feb 2028 23:05:09 GMT", "Tue, 29 Feb 2028 23:05:09 UTC", "Wed, 01 Mar 2028 00:35:09 +0130",
        "Tuesday, 29-Feb-28 23:05:09 GMT", "Tue Feb 29 23:05:09 2028"}) {
    EXPECT_EQ(parse_http_time(text), kLeapDay) << text;
  }
  EXPECT_EQ(parse_compact_time("20280229T230509Z"), kLeapDay);
}

TEST(Time, AnythingElseIsNoTime) {
  for (const auto* text : {"", "2028-02-29", "Tue, 29 Feb 2028 23:05:09", "Tue, 29 Feb 2028 23:05:09 GMT; length=1"}) {
    EXPECT_EQ(parse_http_time(text), std::nullopt) << text;
  }
  for (const auto* text : {"", "20270229T230509Z", "20281301T230509Z", "20280229T230509", "+0280229T230509Z"}) {
    EXPECT_EQ(parse_compact_time(text), std::nullopt) << text;
  }
}

TEST(Base64, MatchesRfc4648) {
  for (const auto& [bytes, text] : {std::pair("", ""), {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}}) {
    EXPECT_EQ(to_base64(bytes), text);
    EXPECT_EQ(from_base64(text), bytes);
  }
}

TEST(Base64, EachValueHasOneSpelling) {
  for (const auto* text : {"Zg", "Zg=", "Zh==", " Zg==", "Zg==\n", "Zg==Zg==", "====", "-_-_"}) {
    EXPECT_EQ(from_base64(text), std::nullopt) << text;
  }
}

TEST(Hex, TakesEitherCaseAndOnlyPairsOfDigits) {
  EXPECT_EQ(to_hex("\x00\xab\xff"sv), "00abff");
  EXPECT_EQ(from_hex("00aBFf"), "\x00\xab\xff"sv);
  for (const auto* text : {"a", "0x", "+1", "-1", " 1", "gg"}) EXPECT_EQ(from_hex(text), std::nullopt) << text;
}

TEST(Text, Utf8IsCountedInCharactersAndCheckedStrictly) {
  EXPECT_EQ(utf8_length("aé€😀"), 4U);
  // Cut short, overlong, a surrogate, beyond Unicode, and a lone continuation.
  for (const auto* text : {"\xe2\x82", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\x80"}) {
    EXPECT_EQ(utf8_length(text), std::nullopt) << to_hex(text);
  }
}

TEST(Text, ANumberIsTheWholeTextAndFitsItsType) {
  EXPECT_EQ(parse_number<uint8_t>("255"), 255);
  for (const auto* text : {"", "256", "-1", "+1", "1 ", "1.0"}) EXPECT_FALSE(parse_number<uint8_t>(text)) << text;
}

}  // namespace
}  // namespace cairn
