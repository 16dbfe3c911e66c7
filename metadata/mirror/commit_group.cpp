#include "metadata/mirror/commit_group.h"

#include <algorithm>
#include <unordered_set>

namespace cairn::metadata {

Task<Result<void>> CommitGroup::add(const Batch& batch, Revision revision) {
  for (const auto& [key, required] : batch.preconditions) {
    if (CAIRN_TRY(co_await revision_of(key)) != required) co_return fail(Errc::conflict, "a key changed");
  }
  for (const Range& range : batch.exclusive_ranges) {
    if (CAIRN_TRY(co_await holds_others(range, batch))) co_return fail(Errc::conflict, "a range changed");
  }
  for (const auto& [key, value] : batch.writes) {
    const auto [place, added] = place_of_key_.try_emplace(key, changes_.size());
    if (added) changes_.emplace_back();
    changes_[place->second] = value ? Change{key, revision, *value} : Change{key, kAbsent, {}};
  }
  co_return {};
}

Task<Result<Revision>> CommitGroup::revision_of(std::string_view key) {
  if (const auto place = place_of_key_.find(key); place != place_of_key_.end()) {
    co_return changes_[place->second].revision;
  }
  co_return CAIRN_TRY(co_await committed_.get(key)).revision;
}

Task<Result<bool>> CommitGroup::holds_others(const Range& range, const Batch& batch) {
  std::unordered_set<std::string_view> own;
  for (const Batch::Write& write : batch.writes) {
    if (range.contains(write.key)) own.insert(write.key);
  }
  const auto is_other = [&](const Change& change) {
    return change.revision != kAbsent && range.contains(change.key) && !own.contains(change.key);
  };
  if (std::ranges::any_of(changes_, is_other)) co_return true;

  for (Range rest = range;;) {
    const Page page = CAIRN_TRY(co_await committed_.scan(rest, own.size() + 1));
    for (size_t i = 0; i < page.size(); ++i) {
      if (!own.contains(page[i].key) && !place_of_key_.contains(page[i].key)) co_return true;
    }
    if (!page.more) co_return false;
    rest.begin = key_after(page.back().key);
  }
}

}  // namespace cairn::metadata
