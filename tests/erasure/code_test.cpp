#include "erasure/code.h"

#include <gtest/gtest.h>

namespace cairn::erasure {
namespace {

TEST(CodeTest, TheDefaultFollowsTheNumberOfDrives) {
  std::string codes;
  for (const size_t drives : {1, 2, 3, 4, 5, 6, 9, 10, 1000}) codes += to_string(default_code(drives)) + " ";
  EXPECT_EQ(codes, "1+0 1+1 2+1 2+2 3+2 4+2 4+2 8+2 8+2 ");
}

TEST(CodeTest, AValidCodeHasDataAndAtMostThirtyTwoShards) {
  for (const Code code : {Code{1, 0}, Code{32, 0}, Code{1, 31}}) EXPECT_TRUE(code.is_valid()) << to_string(code);
  for (const Code code : {Code{0, 2}, Code{4, -1}, Code{31, 2}}) EXPECT_FALSE(code.is_valid()) << to_string(code);
}

}  // namespace
}  // namespace cairn::erasure
