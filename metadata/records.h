// Rows as typed records, and the ways in which every layer reads and updates them.
#pragma once

#include <type_traits>

#include "metadata/store.h"

namespace cairn::metadata {

// A protobuf record with the revision at which it was read. An absent one has its fields' defaults.
template <class Record>
struct Stored {
  Record record = {};
  Revision revision = kAbsent;

  bool exists() const { return revision != kAbsent; }
  Record* operator->() { return &record; }
  const Record* operator->() const { return &record; }
};

template <class Record>
Result<void> parse_into(Record& record, std::string_view value) {
  if (record.ParseFromArray(value.data(), static_cast<int>(value.size()))) return {};
  return fail(Errc::corrupt, "a stored {} cannot be parsed", record.GetTypeName());
}

template <class Record>
Result<Record> parse(std::string_view value) {
  Record record;
  CAIRN_TRY_SYNC(parse_into(record, value));
  return record;
}

template <class Record>
Task<Result<Stored<Record>>> load(Reader& reader, std::string key) {
  const Row row = CAIRN_TRY(co_await reader.get(key));
  Stored<Record> stored{.revision = row.revision};
  CAIRN_TRY(parse_into(stored.record, row.value));
  co_return stored;
}

// Reads a range a page at a time, for loops that await between rows. Each page is its own snapshot.
class Cursor {
 public:
  Cursor(Reader& reader, Range range, size_t page_rows = 1000)
      : reader_(reader), rest_(std::move(range)), page_rows_(page_rows) {}

  // Replaces `page`. False at the end.
  Task<Result<bool>> advance() {
    if (!more_) co_return false;
    page = CAIRN_TRY(co_await reader_.scan(rest_, page_rows_));
    more_ = page.more;
    if (more_) rest_.begin = key_after(page.back().key);
    co_return !page.empty();
  }

  Page page;

 private:
  Reader& reader_;
  Range rest_;
  size_t page_rows_;
  bool more_ = true;
};

// Calls `visit(Page::View)`, which returns Result<void>, on each row of `range`.
template <class Visit>
Task<Result<void>> for_each_row(Reader& reader, Range range, Visit visit) {
  for (Cursor cursor(reader, std::move(range)); CAIRN_TRY(co_await cursor.advance());) {
    for (size_t i = 0; i < cursor.page.size(); ++i) CAIRN_TRY(visit(cursor.page[i]));
  }
  co_return {};
}

// Repeats `attempt`, which reads and then commits, for as long as another commit gets in between.
template <class Attempt>
std::invoke_result_t<Attempt> retry_on_conflict(Attempt attempt) {
  constexpr int kMaxAttempts = 1000;
  for (int i = 0; i < kMaxAttempts; ++i) {
    auto outcome = co_await attempt();
    if (!failed_with(outcome, Errc::conflict)) co_return outcome;
  }
  co_return fail(Errc::overloaded, "other writers changed the same name {} times in a row; try again", kMaxAttempts);
}

}  // namespace cairn::metadata
