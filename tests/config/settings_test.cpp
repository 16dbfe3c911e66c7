#include "config/settings.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>

#include "base/bytes.h"

namespace cairn::config {
namespace {

using namespace std::chrono_literals;
using std::filesystem::path;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kEveryKey = R"(# Every key.
listen: 0.0.0.0:9443
tls: {certificate: cert.pem, key: /etc/cairn/key.pem}
tiers:
  nvme:
    drives:
      - /mnt/nvme0
      - ./drives/1/
    code: 1+1
    survive: rack
node: {name: s1, zone: a, power: p2, rack: r1}
region: eu-west-1
domains: [s3.example.com]
cache: {size: 1.5GiB}
limits: {connections: 100, idle: 90s, stalled_reader: 72h, shutdown: 0}
threads: 4
log:
  level: debug
)";

class SettingsTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "cairn-settings-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }

  void TearDown() override { std::filesystem::remove_all(folder_); }

  const path& folder() const { return folder_; }

  Result<Settings> load(std::string_view text) const {
    std::ofstream(folder_ / "cairn.yaml", std::ios::binary) << text;
    return load_settings(folder_ / "cairn.yaml");
  }

  // The message, from the file's own name on.
  std::string mistake_in(std::string_view text) const {
    const auto settings = load(text);
    if (!failed_with(settings, Errc::invalid_argument)) return "accepted";
    return settings.error().message.substr(folder_.string().size() + 1);
  }

  Settings every_setting() const {
    return {.listen = {"0.0.0.0", 9443},
            .tls = Tls{folder_ / "cert.pem", "/etc/cairn/key.pem"},
            .nvme = {{"/mnt/nvme0", folder_ / "drives/1"}, Code{1, 1}, "rack"},
            .node = {"s1", "a", "p2", "r1"},
            .region = "eu-west-1",
            .domains = {"s3.example.com"},
            .cache_bytes = 1536_MiB,
            .limits = {100, 90s, 72h, 0s},
            .threads = 4,
            .log_level = "debug"};
  }

 private:
  path folder_;
};

TEST_F(SettingsTest, AFileThatSaysNothingGivesTheDefaults) {
  for (const char* text : {"", "\n", "# nothing yet\n", "---\n", "{}", "limits:\n  # idle: 5s\ntiers: {nvme: {}}\n"}) {
    EXPECT_EQ(load(text), Settings{}) << text;
  }
}

TEST_F(SettingsTest, ReadsEveryKey) { EXPECT_EQ(load(kEveryKey), every_setting()); }

TEST_F(SettingsTest, ReadsAFileSavedOnWindows) {
  std::string utf8 = "\xef\xbb\xbf";
  std::string utf16 = "\xff\xfe";
  for (const char letter : kEveryKey) {
    for (const char saved : letter == '\n' ? "\r\n" : std::string(1, letter)) {
      utf8 += saved;
      utf16 += {saved, '\0'};
    }
  }
  EXPECT_EQ(load(utf8), every_setting());
  EXPECT_EQ(load(utf16), every_setting());
}

TEST_F(SettingsTest, KeysChoicesAndDomainsTakeAnyLetterCase) {
  EXPECT_EQ(load("Tiers: {NVMe: {SURVIVE: Rack}}\nLog: {Level: ERROR}\ndomains: [S3.Example.com]"),
            (Settings{.nvme = {.survive = "rack"}, .domains = {"s3.example.com"}, .log_level = "error"}));
}

TEST_F(SettingsTest, ACodeMayHaveSpaces) { EXPECT_EQ(load("tiers: {nvme: {code: 4 + 2}}")->nvme.code, (Code{4, 2})); }

TEST_F(SettingsTest, ALoneValueIsAListOfOne) {
  EXPECT_THAT(load("tiers: {nvme: {drives: /mnt/a}}")->nvme.drives, ElementsAre("/mnt/a"));
  EXPECT_THAT(load("tiers: {nvme: {drives: '/mnt/my drive'}}")->nvme.drives, ElementsAre("/mnt/my drive"));
}

TEST_F(SettingsTest, AListWithoutItsBracketsIsNotTakenForOnePath) {
  EXPECT_THAT(mistake_in("tiers:\n  nvme:\n    drives: /mnt/a, /mnt/b"), HasSubstr("one item or several"));
  EXPECT_THAT(mistake_in("tiers:\n  nvme:\n    drives:\n      /mnt/a\n      /mnt/b"), HasSubstr("one item or several"));
}

TEST_F(SettingsTest, AMissingCommaDoesNotJoinTwoDrives) {
  EXPECT_THAT(mistake_in("tiers: {nvme: {drives: [/mnt/a /mnt/b]}}"), HasSubstr("looks like several paths"));
}

TEST_F(SettingsTest, AMistypedQuoteDoesNotBecomePartOfAName) {
  EXPECT_THAT(mistake_in("node:\n  name: 's1\nthreads: 2\n"), HasSubstr("close its quote"));
  EXPECT_THAT(mistake_in("node: {rack: “r1”}"), HasSubstr("typographic quotes"));
}

TEST_F(SettingsTest, ACacheOfZeroIsNotAnUnsetOne) { EXPECT_EQ(load("cache: {size: 0}")->cache_bytes, 0); }

TEST_F(SettingsTest, ListensOnAllInterfacesOrOnIpv6) {
  EXPECT_EQ(load("listen: :80")->listen, (Address{"0.0.0.0", 80}));
  EXPECT_EQ(load("listen: '[::1]:80'")->listen, (Address{"::1", 80}));
  EXPECT_THAT(mistake_in("listen: [::1]:80"), HasSubstr("quote"));
}

TEST_F(SettingsTest, AnUnknownKeyIsReportedWithItsLineAndTheKnownOnes) {
  EXPECT_EQ(mistake_in("threads: 1\n\nlisen: :80"),
            "cairn.yaml:3: unknown key \"lisen\"; this section has listen, tls, tiers, node, region, domains, cache, "
            "limits, threads, repair, scrub, log");
  EXPECT_EQ(mistake_in("cache:\n  bytes: 1"), "cairn.yaml:2: unknown key \"bytes\"; this section has size");
}

TEST_F(SettingsTest, RefusesAKeyGivenTwice) {
  EXPECT_THAT(mistake_in("threads: 1\nThreads: 2"), StartsWith("cairn.yaml:2: duplicate key \"Threads\""));
}

TEST_F(SettingsTest, RefusesAValueOfTheWrongKind) {
  EXPECT_EQ(mistake_in("threads: [1]"), "cairn.yaml:1: \"threads\" takes a single value, but has a list");
  EXPECT_EQ(mistake_in("region:\nthreads: 1"), "cairn.yaml:1: \"region\" takes a single value, but has nothing");
  EXPECT_EQ(mistake_in("cache: 2GB"), R"(cairn.yaml:1: "cache" takes `key: value` pairs (size), but has "2GB")");
  EXPECT_EQ(mistake_in("domains: {a: b}"), "cairn.yaml:1: \"domains\" takes a list, but has a section");
  EXPECT_THAT(mistake_in("- listen"), StartsWith("cairn.yaml:1: expected `key: value` pairs"));
}

TEST_F(SettingsTest, RefusesAValueOutOfRangeAndSaysWhere) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"listen: 9000", "write HOST:PORT"},
           {"threads: 0", "from 1 to 1024"},
           {"limits: {idle: 60}", "a number and a unit"},
           {"limits: {idle: 0s}", "cannot be turned off"},
           {"cache: {size: lots}", "is not a size"},
           {"log: {level: loud}", "one of debug, info, warning, error"},
           {"region: us/east", "is not a region"},
           {"domains: ['*.example.com']", "is not a host name"},
           {R"(node: {name: "a\nb"})", "line break"},
           {"tls: {certificate: cert.pem}", "both a certificate and a key"},
           {"tiers: {nvme: {code: 4}}", "write DATA+PARITY"},
           {"tiers: {nvme: {code: 0+2}}", "write DATA+PARITY"},
           {"tiers: {nvme: {code: 30+3}}", "33 shards, but the most is 32"},
           {"tiers: {nvme: {drives: [~/drive]}}", "not expanded"},
       }) {
    EXPECT_THAT(mistake_in("\n" + text), testing::AllOf(StartsWith("cairn.yaml:2: "), HasSubstr(cause)));
  }
}

TEST_F(SettingsTest, RefusesTheSameDriveByAnyName) {
  std::filesystem::create_directory(folder() / "a");
  std::filesystem::create_directory_symlink("a", folder() / "link");
  for (const std::string other : {"a", "./a/", "b/../a", "link"}) {
    EXPECT_THAT(mistake_in("tiers:\n  nvme:\n    drives:\n      - a\n      - " + other),
                StartsWith("cairn.yaml:5: drive \"" + other + "\" is the same folder as \"a\""));
  }
}

TEST_F(SettingsTest, SaysWhatThisVersionDoesNotSupport) {
  for (const char* text : {"tiers: {hdd: {drives: [a]}}", "tiers: {archive: {}}", "cluster: {listen: a}",
                           "encryption: {key_file: a}", "lifecycle: {day: 24h}"}) {
    EXPECT_THAT(mistake_in(text), HasSubstr("is not supported by this version")) << text;
  }
}

TEST_F(SettingsTest, AFileThatCannotBeReadIsNotAnEmptyOne) {
  EXPECT_TRUE(failed_with(load_settings(folder() / "missing.yaml"), Errc::absent));
  EXPECT_TRUE(failed_with(load_settings(folder()), Errc::io));
}

}  // namespace
}  // namespace cairn::config
