#include "objects/key_walk.h"

#include <algorithm>

#include "base/text.h"
#include "objects/keys.h"

namespace cairn::objects {
namespace {

using metadata::Page;
using metadata::Range;

// With a delimiter, rows past the first of each prefix are wasted, so scans begin short and follow what proves useful.
constexpr size_t kFirstScanRows = 32;

class Walk {
 public:
  Walk(std::vector<WalkedTable> tables, const ListQuery& query, std::function<Result<bool>(const WalkedRow&)> visit)
      : tables_(std::move(tables)), query_(query), visit_(std::move(visit)) {
    const std::string_view after = query.after.substr(0, query.after.find(kEndOfKey));
    for (const WalkedTable& each : tables_) {
      Range& range = ranges_.emplace_back(Range::with_prefix(each.table + std::string(query.prefix)));
      // "\x01" passes over the rows that continue `after` with a NUL.
      if (!after.empty())
        range.begin = std::max(range.begin, each.resume_at.value_or(each.table + std::string(after) + '\x01'));
    }
    if (const auto prefix = rolled_up(after)) skip_past(*prefix);
  }

  Task<Result<ListEnd>> run(metadata::Reader& store) {
    size_t scan_rows = query_.delimiter.empty() ? query_.limit + 1 : kFirstScanRows;
    for (bool more = true; more && !end_.truncated;) {
      const size_t count_before = end_.count;
      const auto pages =
          CAIRN_TRY(co_await store.scan_together(ranges_, std::min(scan_rows, query_.limit + 1 - end_.count)));
      more = CAIRN_TRY(consume(pages));
      scan_rows = std::max<size_t>(2, 2 * (end_.count - count_before));
    }
    co_return std::move(end_);
  }

 private:
  std::optional<std::string_view> rolled_up(std::string_view key) const {
    if (query_.delimiter.empty() || !key.starts_with(query_.prefix)) return std::nullopt;
    const size_t found = key.find(query_.delimiter, query_.prefix.size());
    if (found == std::string_view::npos) return std::nullopt;
    return key.substr(0, found + query_.delimiter.size());
  }

  void skip_past(std::string_view prefix) {
    for (size_t i = 0; i < tables_.size(); ++i) {
      ranges_[i].begin = std::max(ranges_[i].begin, Range::with_prefix(tables_[i].table + std::string(prefix)).end);
    }
  }

  // Merges the pages until one runs out that has more behind it. Returns whether that happened.
  Result<bool> consume(const std::vector<Page>& pages) {
    std::vector<size_t> next(pages.size(), 0);
    std::string_view last_taken;
    while (!end_.truncated) {
      std::optional<size_t> least;
      std::string_view least_name;
      for (size_t i = 0; i < pages.size(); ++i) {
        if (next[i] == pages[i].size()) {
          if (!pages[i].more) continue;
          resume_after(last_taken);
          return true;
        }
        const std::string_view name = pages[i][next[i]].key.substr(tables_[i].table.size());
        if (least && name >= least_name) continue;
        least = i;
        least_name = name;
      }
      if (!least) break;
      last_taken = least_name;
      const std::string_view key = take_until(least_name, kEndOfKey.front());
      CAIRN_TRY_SYNC(take({*least, key, least_name, pages[*least][next[*least]++].value}));
    }
    return false;
  }

  void resume_after(std::string_view name) {
    for (size_t i = 0; i < tables_.size(); ++i) {
      ranges_[i].begin = std::max(ranges_[i].begin, metadata::key_after(tables_[i].table + std::string(name)));
    }
  }

  Result<void> take(const WalkedRow& row) {
    const std::optional<std::string_view> prefix = rolled_up(row.key);
    if (prefix && !end_.prefixes.empty() && end_.prefixes.back() == *prefix) return {};
    end_.truncated = end_.count == query_.limit;
    if (end_.truncated) return {};
    if (prefix) {
      end_.prefixes.emplace_back(*prefix);
      skip_past(*prefix);
    } else if (!CAIRN_TRY_SYNC(visit_(row))) {
      return {};
    }
    ++end_.count;
    end_.last = prefix.value_or(row.key);
    end_.last_is_prefix = prefix.has_value();
    return {};
  }

  std::vector<WalkedTable> tables_;
  const ListQuery& query_;
  std::function<Result<bool>(const WalkedRow&)> visit_;
  std::vector<Range> ranges_;
  ListEnd end_;
};

}  // namespace

Task<Result<ListEnd>> walk_keys(metadata::Reader& store, std::vector<WalkedTable> tables, const ListQuery& query,
                                std::function<Result<bool>(const WalkedRow&)> visit) {
  if (query.limit == 0 || query.prefix.contains(kEndOfKey)) co_return ListEnd{};
  Walk walk(std::move(tables), query, std::move(visit));
  co_return co_await walk.run(store);
}

}  // namespace cairn::objects
