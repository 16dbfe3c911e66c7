#include "tests/support/simulated_engine.h"

#include "base/check.h"

namespace cairn::test {

using metadata::Page;
using metadata::Row;

SimulatedEngine::SimulatedEngine(Device& device, std::shared_ptr<Log> log, metadata::OpenMode mode)
    : device_(device), log_(std::move(log)), mode_(mode) {
  publish();
}

Task<Result<Row>> SimulatedEngine::get(std::string_view key) {
  CAIRN_TRY(co_await await_read());
  const auto found = rows_.find(key);
  Row row = found == rows_.end() ? Row{} : found->second;
  CAIRN_TRY(co_await await_read());
  co_return row;
}

Task<Result<std::vector<Page>>> SimulatedEngine::scan_together(std::span<const metadata::Range> ranges, size_t limit) {
  CAIRN_TRY(co_await await_read());
  std::vector<Page> pages;
  for (const metadata::Range& range : ranges) {
    Page& page = pages.emplace_back();
    for (auto row = rows_.lower_bound(range.begin); row != rows_.end() && row->first < range.end && !page.more; ++row) {
      page.add(row->first, row->second.revision, row->second.value);
      page.more = page.full(limit);
    }
  }
  CAIRN_TRY(co_await await_read());
  co_return pages;
}

Task<Result<void>> SimulatedEngine::write(std::span<const metadata::Change> changes) {
  CAIRN_CHECK(mode_ != metadata::OpenMode::read_only && !writing_);
  if (failed_) co_return fail(Errc::io, "the copy on {} failed earlier", device_.name);
  writing_ = true;
  const Result<void> outcome = co_await append(changes);
  writing_ = false;
  failed_ = !outcome;
  co_return outcome;
}

void SimulatedEngine::publish() {
  for (; published_writes_ < log_->size(); ++published_writes_) {
    for (const auto& [key, row] : (*log_)[published_writes_]) {
      if (row.exists()) {
        rows_.insert_or_assign(key, row);
      } else {
        rows_.erase(key);
      }
    }
  }
}

std::shared_ptr<metadata::Reader> SimulatedEngine::snapshot() {
  auto published = std::make_shared<Log>(log_->begin(), log_->begin() + static_cast<ptrdiff_t>(published_writes_));
  return std::make_shared<SimulatedEngine>(device_, std::move(published), metadata::OpenMode::read_only);
}

// Many reads find their block in memory, and do not suspend.
Task<Result<void>> SimulatedEngine::await_read() {
  if (device_.faults.offline || device_.random.chance(0.5)) CAIRN_TRY(co_await device_.travel());
  co_return device_.fail_by_chance(device_.faults.metadata_read_errors);
}

Task<Result<void>> SimulatedEngine::append(std::span<const metadata::Change> changes) {
  CAIRN_TRY(co_await device_.travel());
  const Result<void> outcome = device_.fail_by_chance(device_.faults.metadata_write_errors);
  if (outcome || device_.random.chance(0.5)) {
    auto& write = log_->emplace_back();
    for (const auto& [key, revision, value] : changes) write.emplace_back(key, Row{revision, std::string(value)});
  }
  CAIRN_TRY(co_await device_.travel());
  co_return outcome;
}

}  // namespace cairn::test
