// Walks of two tables whose scans end after a row or two, against a sorted list.
#include "objects/key_walk.h"

#include <gtest/gtest.h>

#include <set>

#include "objects/keys.h"
#include "tests/support/must.h"
#include "tests/support/seeded_executor.h"

namespace cairn::objects {
namespace {

using metadata::Page;
using test::must;
using Names = std::vector<std::string>;

// A scan may always stop short of its limit. These nearly always do.
struct ShortPages final : metadata::Reader {
  Task<Result<metadata::Row>> get(std::string_view /*key*/) override { co_return metadata::Row{}; }

  Task<Result<std::vector<Page>>> scan_together(std::span<const metadata::Range> ranges, size_t limit) override {
    std::vector<Page> pages;
    for (const metadata::Range& range : ranges) {
      Page& page = pages.emplace_back();
      const size_t rows = std::min(limit, random.between(1, longest));
      for (auto key = keys.lower_bound(range.begin); key != keys.end() && *key < range.end && !page.more; ++key) {
        page.add(*key, 1, "");
        page.more = page.full(rows);
      }
      rows_scanned += page.size();
    }
    co_return pages;
  }

  std::set<std::string> keys;
  size_t longest = 3;
  size_t rows_scanned = 0;
  test::Random random{1};
};

struct Walked {
  Names entries;  // a key once for each of its rows
  Names prefixes;
  bool truncated = false;

  bool operator==(const Walked&) const = default;
};

class KeyWalkTest : public testing::Test {
 protected:
  std::string random_name(size_t least, size_t most) {
    constexpr std::string_view kLetters = "ab//\x01\xff";
    std::string name(random.between(least, most), ' ');
    for (char& letter : name) letter = random.pick(kLetters);
    return name;
  }

  void add_current(const std::string& key) {
    if (store.keys.insert("c" + key).second) rows.insert(key);
  }

  void add_older(const std::string& key, char suffix) {
    if (store.keys.insert(fmt::format("v{}{}{}", key, kEndOfKey, suffix)).second) rows.insert(key);
  }

  Walked walk(const ListQuery& query) {
    Walked walked;
    const ListEnd end = must(executor.run(walk_keys(store, {{"c"}, {"v"}}, query, [&](const WalkedRow& row) {
      walked.entries.emplace_back(row.key);
      return Result<bool>(true);
    })));
    return {walked.entries, end.prefixes, end.truncated};
  }

  Walked model(const ListQuery& query) const {
    Walked walked;
    for (const std::string& key : rows) {
      if (!key.starts_with(query.prefix) || key <= query.after) continue;
      const size_t cut = query.delimiter.empty() ? std::string::npos : key.find(query.delimiter, query.prefix.size());
      const bool is_prefix = cut != std::string::npos;
      const std::string name = is_prefix ? key.substr(0, cut + query.delimiter.size()) : key;
      const bool is_listed = !walked.prefixes.empty() && walked.prefixes.back() == name;
      if (is_prefix && (is_listed || name <= query.after)) continue;
      walked.truncated = walked.entries.size() + walked.prefixes.size() == query.limit;
      if (walked.truncated) break;
      (is_prefix ? walked.prefixes : walked.entries).push_back(name);
    }
    return walked;
  }

  test::Random random{2};
  test::SeededExecutor executor{3};
  ShortPages store;
  std::multiset<std::string> rows;
};

TEST_F(KeyWalkTest, EveryQueryGivesWhatTheModelGives) {
  for (int i = 0; i < 80; ++i) {
    add_current(random_name(1, 4));
    add_older(random_name(1, 3), static_cast<char>(random.below(256)));
  }
  for (int i = 0; i < 2000; ++i) {
    const std::string prefix = random_name(0, 2);
    const std::string delimiter = random_name(0, 2);
    const std::string after = random.chance(0.5) ? "" : prefix + random_name(0, 2);
    const ListQuery query{prefix, delimiter, after, random.between(1, random.chance(0.5) ? 5 : 200)};
    ASSERT_TRUE(walk(query) == model(query))
        << testing::PrintToString(Names{prefix, delimiter, after}) << ", limit " << query.limit;
  }
}

TEST_F(KeyWalkTest, TheKeysUnderARolledUpPrefixAreSkippedAndNotRead) {
  store.longest = 1000;
  for (int i = 0; i < 10'000; ++i) add_current(fmt::format("{}/{}", i % 5, i));
  EXPECT_EQ(walk({.delimiter = "/"}).prefixes, (Names{"0/", "1/", "2/", "3/", "4/"}));
  EXPECT_LT(store.rows_scanned, 100);
}

}  // namespace
}  // namespace cairn::objects
