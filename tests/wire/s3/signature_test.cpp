// The keys, requests and signatures are the worked examples of Amazon S3's API reference.

#include <gmock/gmock.h>

#include "tests/base/async/virtual_time.h"
#include "tests/wire/scripted_stream.h"
#include "wire/http/request_parser.h"
#include "wire/s3/payload.h"
#include "wire/s3/request_time.h"
#include "wire/s3/signature_v2.h"

namespace cairn::wire {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kSecret = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY";
constexpr std::string_view kScope = "20130524/us-east-1/s3/aws4_request";
constexpr WallTime kSigningTime = std::chrono::sys_days(2013y / 5 / 24);
constexpr std::string_view kBodilessHeaders =
    "Host: examplebucket.s3.amazonaws.com\r\nx-amz-date: 20130524T000000Z\r\n"
    "x-amz-content-sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855\r\n";
constexpr std::string_view kBodilessNames = "host;x-amz-content-sha256;x-amz-date";

class SignatureTest : public testing::Test {
 protected:
  void parse(std::string_view method_and_target, std::string_view headers) {
    ASSERT_TRUE(parser.parse_head(fmt::format("{} HTTP/1.1\r\n{}\r\n", method_and_target, headers), request));
    uri = Uri::parse(request.target).value();
  }

  Result<v4::Claim> claim_of(std::string_view names, WallTime time = kSigningTime) {
    authorization = fmt::format("AWS4-HMAC-SHA256 Credential=KEY/{},SignedHeaders={},Signature=0", kScope, names);
    return v4::parse_header_claim(request, authorization, time);
  }

  std::string v4_signature(std::string_view names) { return v4::sign(key, request, uri, claim_of(names).value()); }

  std::string v2_signature(std::string_view bucket) const {
    const WallTime time = parse_http_time(*request.header("date")).value();
    const v2::Claim claim = v2::parse_header_claim(request, "AWS KEY:0", time).value();
    return v2::sign(kSecret, request, fmt::format("{}{}", bucket, uri.raw_path), uri.query, claim);
  }

  HmacSha256 key = v4::signing_key(kSecret, kScope);
  RequestParser parser;
  Request request;
  Uri uri;
  std::string authorization;
};

TEST_F(SignatureTest, V4OfAGet) {
  parse("GET /test.txt", fmt::format("{}Range: bytes=0-9\r\n", kBodilessHeaders));
  EXPECT_EQ(v4_signature("host;range;x-amz-content-sha256;x-amz-date"),
            "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
}

TEST_F(SignatureTest, V4OfAPutDoesNotDependOnHowTheKeyOrABlankIsSpelt) {
  for (const auto* line : {"PUT /test$file.text", "PUT /test%24file%2etext"}) {
    parse(line, fmt::format("Host: examplebucket.s3.amazonaws.com\r\nDate: Fri,  24 May\t2013 00:00:00 GMT\r\n"
                            "x-amz-date: 20130524T000000Z\r\nx-amz-storage-class: REDUCED_REDUNDANCY\r\n"
                            "x-amz-content-sha256: {}\r\n",
                            v4::sha256_hex("Welcome to Amazon S3.")));
    EXPECT_EQ(v4_signature("date;host;x-amz-content-sha256;x-amz-date;x-amz-storage-class"),
              "98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd");
  }
}

TEST_F(SignatureTest, V4OfQueries) {
  parse("GET /?lifecycle", kBodilessHeaders);
  EXPECT_EQ(v4_signature(kBodilessNames), "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543");
  parse("GET /?prefix=J&max-keys=2", kBodilessHeaders);
  EXPECT_EQ(v4_signature(kBodilessNames), "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
}

TEST_F(SignatureTest, V4OfAPresignedUrlHoldsUntilTheMomentItExpires) {
  parse(
      "GET /test.txt?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Date=20130524T000000Z&X-Amz-Expires=86400"
      "&X-Amz-Credential=AKIAIOSFODNN7EXAMPLE%2F20130524%2Fus-east-1%2Fs3%2Faws4_request"
      "&X-Amz-SignedHeaders=host&X-Amz-Signature=0",
      "Host: examplebucket.s3.amazonaws.com\r\n");
  const auto claim_at = [&](WallTime time) { return v4::parse_query_claim(request, uri.query, time); };
  EXPECT_EQ(v4::sign(key, request, uri, claim_at(kSigningTime + 24h - 1ms).value()),
            "aeeed9bbccd4d02ee5c0109b86d86835f995330da4c265957d157751f604d404");
  EXPECT_TRUE(failed_with(claim_at(kSigningTime + 24h), Errc::access_denied));
  EXPECT_TRUE(failed_with(claim_at(kSigningTime - kMaxClockSkew - 1ms), Errc::access_denied));
}

TEST_F(SignatureTest, V4AllowsClocksToDifferByExactlyTheLimit) {
  parse("GET /", kBodilessHeaders);
  for (const int sign : {-1, 1}) {
    EXPECT_TRUE(claim_of(kBodilessNames, kSigningTime + sign * kMaxClockSkew));
    EXPECT_TRUE(failed_with(claim_of(kBodilessNames, kSigningTime + sign * (kMaxClockSkew + 1ms)),
                            Errc::request_time_too_skewed));
  }
}

TEST_F(SignatureTest, V4BoundsTheWorkThatSignedHeadersCanAskFor) {
  parse("GET /", kBodilessHeaders);
  EXPECT_TRUE(failed_with(claim_of(fmt::format("host;{}", kBodilessNames)), Errc::signature_does_not_match));
  std::string names;
  for (size_t i = 0; i < kMaxHeaders; ++i) names += fmt::format("a{:04};", i);
  EXPECT_TRUE(failed_with(claim_of(names.append(kBodilessNames)), Errc::header_section_too_large));
}

TEST_F(SignatureTest, V2OfObjectsAndSubresources) {
  parse("GET /photos/puppy.jpg", "Date: Tue, 27 Mar 2007 19:36:42 +0000\r\n");
  EXPECT_EQ(v2_signature("/johnsmith"), "bWq2s1WEIj+Ydj0vQ697zp+IXMU=");
  parse("PUT /photos/puppy.jpg", "Content-Type: image/jpeg\r\nDate: Tue, 27 Mar 2007 21:15:45 +0000\r\n");
  EXPECT_EQ(v2_signature("/johnsmith"), "MyyxeRY7whkBe+bq8fHCL/2kKUg=");
  parse("GET /?prefix=photos&max-keys=50&marker=puppy", "Date: Tue, 27 Mar 2007 19:42:41 +0000\r\n");
  EXPECT_EQ(v2_signature("/johnsmith"), "htDYFYduRNen8P9ZfE/s9SuKy0U=");
  parse("GET /?acl", "Date: Tue, 27 Mar 2007 19:44:46 +0000\r\n");
  EXPECT_EQ(v2_signature("/johnsmith"), "c2WLPFtWHVgbEmeEG93a4cG37dM=");
  parse("GET /dictionary/fran%C3%A7ais/pr%c3%a9f%c3%a8re", "Date: Wed, 28 Mar 2007 01:49:49 +0000\r\n");
  EXPECT_EQ(v2_signature(""), "DNEZGsoieTZ92F3bUfSPQcbGmlM=");
}

TEST_F(SignatureTest, V2OfRepeatedHeaders) {
  parse("PUT /db-backup.dat.gz",
        "Date: Tue, 27 Mar 2007 21:06:08 +0000\r\nx-amz-acl: public-read\r\ncontent-type: application/x-download\r\n"
        "Content-MD5: 4gJE4saaMU4BqNR0kLY+lw==\r\nX-Amz-Meta-ReviewedBy: joe@johnsmith.net\r\n"
        "X-Amz-Meta-ReviewedBy: jane@johnsmith.net\r\nX-Amz-Meta-FileChecksum: 0x02661779\r\n"
        "X-Amz-Meta-ChecksumAlgorithm: crc32\r\nContent-Encoding: gzip\r\n");
  EXPECT_EQ(v2_signature("/static.johnsmith.net"), "ilyl83RwaSoYIEdixDQcA4OnAnc=");
}

TEST_F(SignatureTest, V2OfAPresignedUrlHoldsUntilTheMomentItExpires) {
  parse("GET /photos/puppy.jpg?AWSAccessKeyId=KEY&Signature=0&Expires=1175139620", "");
  const WallTime expiry(1175139620s);
  const v2::Claim claim = v2::parse_query_claim(uri.query, expiry - 1ms).value();
  EXPECT_EQ(v2::sign(kSecret, request, "/johnsmith/photos/puppy.jpg", uri.query, claim),
            "NpgCjnDzrM+WFzoENXmpNDUsSn8=");
  EXPECT_TRUE(failed_with(v2::parse_query_claim(uri.query, expiry), Errc::access_denied));
}

class ChunkedTest : public SignatureTest {
 protected:
  static constexpr std::string_view kSigned = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD";
  static constexpr std::string_view kSignedTrailer = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER";
  static constexpr std::string_view kUnsignedTrailer = "STREAMING-UNSIGNED-PAYLOAD-TRAILER";

  static std::string example_body(std::string_view first, std::string_view second, std::string_view last,
                                  std::string_view trailers) {
    return fmt::format(
        "10000;chunk-signature={}\r\n{}\r\n400;chunk-signature={}\r\n{}\r\n0;chunk-signature={}\r\n{}\r\n", first,
        std::string(64_KiB, 'a'), second, std::string(1_KiB, 'a'), last, trailers);
  }

  v4::ChunkSignatures signatures() const {
    return {key, {.scope = kScope, .signature = seed, .timestamp = compact_time(kSigningTime)}};
  }

  // The content, followed by the trailing checksum if there is one.
  Result<std::string> decode(std::string_view mode, std::string_view bytes, size_t piece_bytes = 1_MiB,
                             size_t room_bytes = 1_KiB) {
    PiecewiseBody body(bytes, piece_bytes);
    const Request head{.headers = {{"x-amz-trailer", "x-amz-checksum-crc32c"}}};
    const auto payload = CAIRN_TRY_SYNC(open_payload(body, head, mode, signatures()));
    std::string content = CAIRN_TRY_SYNC(loop.run(read_to_end(*payload, room_bytes)));
    return content.append(payload->trailer("x-amz-checksum-crc32c").value_or(""));
  }

  // Two chunks that look like framing, and a trailer.
  std::string short_signed_body() const {
    v4::ChunkSignatures chain = signatures();
    std::string body;
    for (const std::string_view chunk : {"0\r\n\r\n", "\r", ""}) {
      const std::string signature = chain.next_chunk(text_of(sha256(bytes_of(chunk))));
      body +=
          fmt::format("{:x};chunk-signature={}\r\n{}{}", chunk.size(), signature, chunk, chunk.empty() ? "" : "\r\n");
    }
    return fmt::format("{}x-amz-checksum-crc32c:sum\r\nx-amz-trailer-signature:{}\r\n\r\n", body,
                       chain.trailer("x-amz-checksum-crc32c:sum\n"));
  }

  VirtualTime loop;
  std::string_view seed = "seed";
};

TEST_F(ChunkedTest, TheExampleOfSignedChunksDecodes) {
  seed = "4f232c4386841ef735655705268965c44a0e4690baa4adea153f7db9fa80a0a9";
  const std::string body = example_body("ad80c730a21e5b8d04586a2213dd63b9a0e99e0e2307b0ade35a65485a288648",
                                        "0055627c9e194cb4542bae2aa5492e3c1575bbb81b612b7d234b86a503ef5497",
                                        "b6c6ea8a5354eaf15b3cb7646744f4275b71ea724fed81ceb9323e279d449df9", "");
  EXPECT_EQ(decode(kSigned, body), std::string(65_KiB, 'a'));
}

TEST_F(ChunkedTest, TheExampleOfASignedTrailerDecodes) {
  seed = "106e2a8a18243abcf37539882f36619c00e2dfc72633413f02d3b74544bfeb8e";
  const std::string body =
      example_body("b474d8862b1487a5145d686f57f013e54db672cee1c953b3010fb58501ef5aa2",
                   "1c1344b170168f8e65b41376b44b20fe354e373826ccbbe2c1d40a8cae51e5c7",
                   "2ca2aba2005185cf7159c6277faf83795951dd77a3a99e6e65d5c9f85863f992",
                   "x-amz-checksum-crc32c:sOO8/Q==\r\n"
                   "x-amz-trailer-signature:d81f82fc3505edab99d459891051a732e8730629a2e4a59689829ca17fe2e435\r\n");
  EXPECT_EQ(decode(kSignedTrailer, body), std::string(65_KiB, 'a') + "sOO8/Q==");
}

TEST_F(ChunkedTest, ABodyMayBeSplitAtAnyByte) {
  const std::string unsigned_body = "5\r\n0\r\n\r\n\r\n1\r\n\r\r\n0\r\nX-Amz-Checksum-CRC32C: sum\n\r\n\r\n";
  for (const auto& [mode, body] : {std::pair(kSignedTrailer, short_signed_body()), {kUnsignedTrailer, unsigned_body}}) {
    for (size_t at = 1; at <= body.size(); ++at) {
      for (const size_t room_bytes : {1, 4, 1000}) {
        ASSERT_EQ(decode(mode, body, at, room_bytes), "0\r\n\r\n\rsum") << mode << " split at " << at;
      }
    }
  }
}

TEST_F(ChunkedTest, NoByteOfASignedBodyCanBeChangedOrLeftOff) {
  const std::string body = short_signed_body();
  for (size_t at = 0; at < body.find_last_not_of("\r\n") + 1; ++at) {
    std::string changed = body;
    changed[at] ^= 1;
    EXPECT_FALSE(decode(kSignedTrailer, changed)) << "changed at " << at;
    EXPECT_FALSE(decode(kSignedTrailer, body.substr(0, at))) << "cut at " << at;
  }
}

TEST_F(ChunkedTest, ATrailerThatNothingWouldCheckIsRefused) {
  for (const auto* trailers : {"x-amz-checksum-sha1:a", "x-amz-checksum-crc32c:a\r\nx-amz-checksum-crc32c:b", "text"}) {
    EXPECT_TRUE(
        failed_with(decode(kUnsignedTrailer, fmt::format("0\r\n{}\r\n\r\n", trailers)), Errc::malformed_trailer));
  }
}

}  // namespace
}  // namespace cairn::wire
