#include "objects/key_state.h"

namespace cairn::objects {
namespace {

using metadata::Range;

template <class Record>
Result<metadata::Stored<Record>> row_of(const metadata::Page& page, size_t index = 0) {
  if (page.empty()) return {};
  return metadata::Stored<Record>{CAIRN_TRY_SYNC(metadata::parse<Record>(page[index].value)), page[index].revision};
}

}  // namespace

Task<Result<KeyState>> KeyState::read(metadata::Reader& store, ObjectName name) {
  std::string current = current_key(name.bucket.id(), name.key);
  if (!name.bucket.has_history()) {
    co_return KeyState{CAIRN_TRY(co_await metadata::load<record::Version>(store, std::move(current))), {}};
  }
  const std::array ranges{Range::only(current), Range::only(history_head_key(name.bucket.id(), name.key))};
  const auto pages = CAIRN_TRY(co_await store.scan_together(ranges, 1));
  co_return KeyState{CAIRN_TRY(row_of<record::Version>(pages[0])), CAIRN_TRY(row_of<record::HistoryHead>(pages[1]))};
}

Task<Result<StoredVersion>> KeyState::find(metadata::Reader& store, ObjectName name, VersionId id) const {
  if (current.exists() && VersionId::of(current.record) == id) co_return current;
  const uint64_t order = id.is_null() ? head->null_order() : id.order;
  if (!head.exists() || order == 0) co_return StoredVersion{};
  auto older =
      CAIRN_TRY(co_await metadata::load<record::Version>(store, history_key(name.bucket.id(), name.key, order)));
  if (older.exists() && VersionId::of(older.record) == id) co_return older;

  const metadata::Row latest_head = CAIRN_TRY(co_await store.get(history_head_key(name.bucket.id(), name.key)));
  if (latest_head.revision != head.revision) co_return fail(Errc::conflict, "the version may have become current");
  co_return StoredVersion{};
}

Task<Result<std::vector<StoredVersion>>> newest_in_history(metadata::Reader& store, ObjectName name, size_t count) {
  const auto page =
      CAIRN_TRY(co_await store.scan(Range::with_prefix(history_prefix(name.bucket.id(), name.key)), count));
  std::vector<StoredVersion> versions;
  versions.reserve(page.size());
  for (size_t i = 0; i < page.size(); ++i) versions.push_back(CAIRN_TRY(row_of<record::Version>(page, i)));
  co_return versions;
}

}  // namespace cairn::objects
