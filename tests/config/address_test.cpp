#include "config/address.h"

#include <gtest/gtest.h>

namespace cairn::config {
namespace {

TEST(AddressTest, TakesANameOrAnIpAddressWithAPort) {
  EXPECT_EQ(parse_address("127.0.0.1:0"), (Address{"127.0.0.1", 0}));
  EXPECT_EQ(parse_address("S1.example:65535"), (Address{"s1.example", 65535}));
  EXPECT_EQ(parse_address("[::1]:9000"), (Address{"::1", 9000}));
}

TEST(AddressTest, NoHostMeansAllInterfaces) { EXPECT_EQ(parse_address(":9000"), (Address{"0.0.0.0", 9000})); }

TEST(AddressTest, RefusesAnythingElse) {
  for (const char* text : {"", ":", "9000", "localhost", "localhost:", "localhost:65536", "localhost:-1", "::1:9000",
                           "[::1]", "[]:1", "[name]:1", "http://localhost:9000", "local host:1", "a:1/"}) {
    EXPECT_TRUE(failed_with(parse_address(text), Errc::invalid_argument)) << text;
  }
}

TEST(AddressTest, AHostNameHasOneSpelling) { EXPECT_EQ(parse_host_name("S3.Example.COM."), "s3.example.com"); }

TEST(AddressTest, AHostNameHasNoSchemePortOrWildcard) {
  for (const char* text : {"", ".", ".example.com", "a..b", "*.example.com", "example.com:80", "https://example.com"}) {
    EXPECT_TRUE(failed_with(parse_host_name(text), Errc::invalid_argument)) << text;
  }
}

}  // namespace
}  // namespace cairn::config
