#include "objects/key_edit.h"

#include "base/async/executor.h"
#include "objects/part_list.h"

namespace cairn::objects {

Task<Result<KeyEdit>> KeyEdit::begin(Transaction& transaction, std::string_view key) {
  const Bucket& bucket = transaction.bucket;
  KeyState state = CAIRN_TRY(co_await KeyState::read(transaction.store, {bucket, key}));
  transaction.batch.require(current_key(bucket.id(), key), state.current.revision);
  if (bucket.has_history()) transaction.batch.require(history_head_key(bucket.id(), key), state.head.revision);
  co_return KeyEdit(transaction, key, std::move(state));
}

Task<Result<StoredVersion>> KeyEdit::find(VersionId id) { return state_.find(transaction_.store, name(), id); }

Task<Result<record::Version>> KeyEdit::push(record::Version version, metadata::IdSource& ids) {
  const record::Bucket& settings = transaction_.bucket.stored.record;
  version.set_order(std::max(state_.current->order(), state_.head->last_order()) + 1);
  version.set_modified_ms(to_unix_ms(wall_time()));
  version.set_born_epoch(settings.epoch());
  if (settings.versioning() == record::Bucket::ENABLED) {
    version.set_id(CAIRN_TRY(co_await ids.next()));
  } else if (const StoredVersion null_version = CAIRN_TRY(co_await find({})); null_version.exists()) {
    CAIRN_TRY(co_await discard(null_version));
  }

  if (state_.current.exists()) {
    state_.current->set_died_epoch(settings.epoch());
    add_to_history(state_.current.record);
    transaction_.batch.erase(current_key(bucket(), key_));
  }
  if (version.is_delete_marker()) {
    add_to_history(version);
  } else {
    transaction_.batch.put(current_key(bucket(), key_), version.SerializeAsString());
  }
  state_.head->set_last_order(version.order());
  save_head();
  co_return version;
}

Task<Result<void>> KeyEdit::remove(const StoredVersion& version) {
  const uint64_t order = version->order();
  CAIRN_TRY(co_await discard(version));
  if (!state_.current.exists() && state_.head->count() > 0) CAIRN_TRY(co_await promote_newest_but(order));
  save_head();
  co_return {};
}

void KeyEdit::rewrite(const StoredVersion& version) {
  transaction_.batch.put(
      is_current(version) ? current_key(bucket(), key_) : history_key(bucket(), key_, version->order()),
      version->SerializeAsString());
  save_head();
}

bool KeyEdit::is_current(const StoredVersion& version) const {
  return state_.current.exists() && state_.current->order() == version->order();
}

Task<Result<void>> KeyEdit::discard(const StoredVersion& version) {
  CAIRN_TRY(co_await release_version(transaction_, version.record));
  if (is_current(version)) {
    transaction_.batch.erase(current_key(bucket(), key_));
    state_.current.revision = metadata::kAbsent;
  } else {
    take_from_history(version.record);
  }
  co_return {};
}

Task<Result<void>> KeyEdit::promote_newest_but(uint64_t removed_order) {
  for (StoredVersion& newest : CAIRN_TRY(co_await newest_in_history(transaction_.store, name(), 2))) {
    if (newest->order() == removed_order) continue;
    if (newest->is_delete_marker()) break;
    take_from_history(newest.record);
    newest->clear_died_epoch();
    transaction_.batch.put(current_key(bucket(), key_), newest->SerializeAsString());
    break;
  }
  co_return {};
}

void KeyEdit::add_to_history(const record::Version& version) {
  transaction_.batch.put(history_key(bucket(), key_, version.order()), version.SerializeAsString());
  state_.head->set_count(state_.head->count() + 1);
  if (version.id() == 0) state_.head->set_null_order(version.order());
}

void KeyEdit::take_from_history(const record::Version& version) {
  transaction_.batch.erase(history_key(bucket(), key_, version.order()));
  state_.head->set_count(state_.head->count() - 1);
  if (version.id() == 0) state_.head->clear_null_order();
}

void KeyEdit::save_head() {
  if (state_.head->count() > 0) {
    transaction_.batch.put(history_head_key(bucket(), key_), state_.head->SerializeAsString());
  } else if (state_.head.exists()) {
    transaction_.batch.erase(history_head_key(bucket(), key_));
  }
}

Task<Result<record::Version>> publish(Transaction& transaction, std::string_view key, record::Version version,
                                      const Conditions& conditions, metadata::IdSource& ids) {
  KeyEdit edit = CAIRN_TRY(co_await KeyEdit::begin(transaction, key));
  CAIRN_TRY(conditions.for_write(edit.current()));
  version = CAIRN_TRY(co_await edit.push(std::move(version), ids));
  CAIRN_TRY(co_await transaction.commit());
  co_return version;
}

}  // namespace cairn::objects
