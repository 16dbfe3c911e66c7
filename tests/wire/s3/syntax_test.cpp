#include <gmock/gmock.h>

#include "wire/s3/byte_range.h"
#include "wire/s3/uri.h"
#include "wire/s3/xml_reader.h"
#include "wire/s3/xml_writer.h"

namespace cairn::wire {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::EndsWith;
using testing::FieldsAre;

std::string repeated(std::string_view text, size_t times) {
  std::string out;
  for (size_t i = 0; i < times; ++i) out += text;
  return out;
}

TEST(Uri, IsDecodedOnceAndNeverNormalised) {
  const Uri uri = Uri::parse("/b//../a+%2541%3f%00?x=1+%2B&&flag&x=a=b?").value();
  EXPECT_EQ(uri.raw_path, "/b//../a+%2541%3f%00");
  EXPECT_EQ(uri.path, "/b//../a+%41?\0"sv);
  EXPECT_THAT(uri.query.parameters, ElementsAre(FieldsAre("x", "1 +"), FieldsAre("flag", ""), FieldsAre("x", "a=b?")));
}

TEST(Uri, ABrokenEscapeIsRefusedWhereverItLies) {
  for (const auto* target : {"", "*", "/%", "/%4", "/%4g", "/a%%41", "/?%", "/?a=%4", "/?a=%41%", "/%4?1"}) {
    EXPECT_TRUE(failed_with(Uri::parse(target), Errc::invalid_uri)) << target;
  }
}

TEST(Uri, HasALimitedNumberOfParameters) {
  EXPECT_EQ(Query::parse(repeated("a&", kMaxParameters)).value().parameters.size(), kMaxParameters);
  EXPECT_TRUE(failed_with(Query::parse(repeated("a&", kMaxParameters + 1)), Errc::invalid_uri));
}

TEST(Uri, EncodingSparesOnlyUnreservedCharacters) {
  EXPECT_EQ(uri_encoded("aZ0-._~/ +*%41é\0"sv, Slash::keep), "aZ0-._~/%20%2B%2A%2541%C3%A9%00");
  EXPECT_EQ(uri_encoded("a/b", Slash::encode), "a%2Fb");
}

TEST(ByteRange, IsClampedToTheObjectHoweverLargeItsNumbers) {
  using Bytes = std::pair<uint64_t, uint64_t>;
  const auto of_ten = [](std::string_view header) { return ByteRange::parse(header).value().within(10); };
  EXPECT_EQ(of_ten("BYTES=9-9"), Bytes(9, 1));
  EXPECT_EQ(of_ten("bytes=1-18446744073709551615"), Bytes(1, 9));
  EXPECT_EQ(of_ten("bytes=1-18446744073709551617"), Bytes(1, 9));
  EXPECT_EQ(of_ten("bytes=-18446744073709551617"), Bytes(0, 10));
  for (const auto* header : {"bytes=10-", "bytes=-0", "bytes=18446744073709551617-"}) {
    EXPECT_EQ(of_ten(header), std::nullopt) << header;
  }
}

TEST(ByteRange, AnythingButOneRangeOfBytesIsNone) {
  for (const auto* header :
       {"", "bytes", "bytes=-", "bytes=1", "bytes=2-1", "bytes=--1", "bytes=0-1,3-4", "items=0-1"}) {
    EXPECT_FALSE(ByteRange::parse(header)) << header;
  }
}

Result<std::string> key_in(std::string_view document) {
  const XmlElement root = CAIRN_TRY_SYNC(XmlElement::parse(document, "R"));
  CAIRN_TRY_SYNC(root.allow_only({"K"}));
  return std::string(CAIRN_TRY_SYNC(root.required_text("K")));
}

TEST(XmlReader, GivesTextExactly) {
  EXPECT_EQ(key_in("<R>\n  <K> </K>\n</R>\n"), " ");
  EXPECT_EQ(key_in("<R><K>a\r\nb&#13;&#x1F600;&amp;lt;</K></R>"), "a\nb\r😀&lt;");
  EXPECT_EQ(key_in("<R><K>a<!-- & --><![CDATA[&<]]> <?note?>b</K></R>"), "a&< b");
  EXPECT_EQ(key_in("\xef\xbb\xbf<?xml version='1.0'?><s3:R xmlns:s3='x'><s3:K>é</s3:K></s3:R>"), "é");
  EXPECT_EQ(key_in("<?xml version='1.0' encoding='ISO-8859-1'?><R><K>\xe9</K></R>"), "é");
}

TEST(XmlReader, RefusesWhatItWouldHaveToSkipOrGuess) {
  for (const std::string_view document :
       {""sv, "<R><K>a</K>"sv, "<R/>"sv, "<Other><K/></Other>"sv, "<R><K/><K/></R>"sv, "<R><K/><Other/></R>"sv,
        "<R><K>a<b/></K></R>"sv, "<R>text<K/></R>"sv, "text<R><K/></R>"sv, "<R><K/></R>text"sv, "<R><K/></R><R/>"sv,
        "<R><K>a&b</K></R>"sv, "<R><K>&nbsp;</K></R>"sv, "<R><K>a&#0;b</K></R>"sv, "<R><K>a\0b</K></R>"sv,
        "<R><K>&#xD800;</K></R>"sv, "<R><K>&#x100000041;</K></R>"sv, "<R><K>caf\xe9</K></R>"sv,
        "<!DOCTYPE R [<!ENTITY e 'a'>]><R><K/></R>"sv}) {
    EXPECT_TRUE(failed_with(key_in(document), Errc::malformed_xml)) << document;
  }
}

TEST(XmlReader, BoundsDepthAndTags) {
  const auto nested = [](size_t depth) {
    return XmlElement::parse(repeated("<R>", depth) + repeated("</R>", depth), "R");
  };
  EXPECT_TRUE(nested(kMaxXmlDepth));
  EXPECT_FALSE(nested(kMaxXmlDepth + 1));
  EXPECT_FALSE(nested(kMaxXmlTags / 2));
  EXPECT_FALSE(XmlElement::parse("<R>" + repeated("<K/>", kMaxXmlTags) + "</R>", "R"));
}

TEST(XmlWriter, WritesAnyTextAsWellFormedUtf8) {
  const auto written = [](std::string_view text) { return XmlWriter("R").add("K", text).finish(); };
  EXPECT_THAT(written("]]></K>&é\r"), EndsWith("<K>]]&gt;&lt;/K&gt;&amp;é&#xD;</K></R>"));
  EXPECT_THAT(written("caf\xe9<"), EndsWith("<K>caf?&lt;</K></R>"));
}

}  // namespace
}  // namespace cairn::wire
