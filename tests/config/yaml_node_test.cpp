#include "config/yaml_node.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

namespace cairn::config {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string mistake_in(const std::string& text) {
  const auto root = parse_yaml(text, "a.yaml");
  return failed_with(root, Errc::invalid_argument) ? root.error().message : "accepted";
}

TEST(YamlNodeTest, AValueHasTheLineOfItsKeyAndAnItemItsOwn) {
  const YamlNode root = parse_yaml("# note\nempty:\n\nlist:\n  - a\n  - b\n", "a.yaml").value();
  EXPECT_EQ(root.children.at(0).where, "a.yaml:2");
  EXPECT_EQ(root.children.at(1).where, "a.yaml:4");
  EXPECT_EQ(root.children.at(1).children.at(1).where, "a.yaml:6");
}

TEST(YamlNodeTest, AnAliasRepeatsItsAnchor) {
  const YamlNode root = parse_yaml("a: &shared [x, y]\nb: *shared\n", "a.yaml").value();
  EXPECT_EQ(root.children.at(1).key, "b");
  EXPECT_EQ(root.children.at(1).children.at(1).text, "y");
}

TEST(YamlNodeTest, BadSyntaxIsReportedWithItsLine) {
  EXPECT_THAT(mistake_in("a: 1\nb: c: d\n"), StartsWith("a.yaml:2: not valid YAML"));
}

TEST(YamlNodeTest, RefusesASecondDocument) {
  EXPECT_EQ(mistake_in("---\na: 1\n...\n"), "accepted");
  EXPECT_THAT(mistake_in("a: 1\n---\nb: 2\n"), StartsWith("a.yaml:2: a second YAML document"));
}

// yaml-cpp 0.7 finds an endless series of empty documents in this.
TEST(YamlNodeTest, RefusesAStrayComma) { EXPECT_THAT(mistake_in(","), HasSubstr("stray")); }

TEST(YamlNodeTest, RefusesLinesThatEndInCrAlone) { EXPECT_THAT(mistake_in("# note\ra: 1\r"), HasSubstr("CR alone")); }

TEST(YamlNodeTest, RefusesATagThatAnotherToolWouldExpand) {
  EXPECT_EQ(mistake_in("a: !!str 1"), "accepted");
  EXPECT_THAT(mistake_in("a: !env REGION"), HasSubstr("tags such as \"!env\""));
}

TEST(YamlNodeTest, RefusesMoreThanOneMebibyte) {
  EXPECT_EQ(mistake_in(std::string(kMaxYamlBytes, '#')), "accepted");
  EXPECT_THAT(mistake_in(std::string(kMaxYamlBytes + 1, '#')), HasSubstr("larger than 1 MiB"));
}

TEST(YamlNodeTest, RefusesDeepNesting) {
  EXPECT_THAT(mistake_in(std::string(10'000, '[') + std::string(10'000, ']')), HasSubstr("levels deep"));
}

TEST(YamlNodeTest, RefusesDeepNestingBuiltFromAliases) {
  std::string text = "- &n0 x\n";
  for (int i = 1; i < 100; ++i) text += fmt::format("- &n{} [*n{}]\n", i, i - 1);
  EXPECT_THAT(mistake_in(text), HasSubstr("levels deep"));
}

TEST(YamlNodeTest, RefusesAliasesThatMultiply) {
  std::string text = "- &n0 x\n";
  for (int i = 1; i < 20; ++i) text += fmt::format("- &n{0} [*n{1}, *n{1}, *n{1}, *n{1}, *n{1}]\n", i, i - 1);
  EXPECT_THAT(mistake_in(text), HasSubstr("too many values"));
}

TEST(YamlNodeTest, RefusesAnAliasInsideItsOwnAnchor) {
  EXPECT_THAT(mistake_in("a: &loop [*loop]"), HasSubstr("contains it"));
}

TEST(YamlNodeTest, AnyJumbleOfSyntaxGivesATreeOrAMessageWithALine) {
  constexpr std::string_view kAlphabet = "aa  \n\n::-[]{},&*!|>'\"#%?\t\\";
  std::mt19937_64 random(1);
  for (int i = 0; i < 5000; ++i) {
    std::string text(random() % 20, ' ');
    for (char& letter : text) letter = kAlphabet[random() % kAlphabet.size()];
    ASSERT_THAT(mistake_in(text), testing::ContainsRegex("^(accepted|a.yaml:[1-9][0-9]*: )")) << text;
  }
}

}  // namespace
}  // namespace cairn::config
