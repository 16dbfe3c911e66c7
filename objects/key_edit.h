// One change to one key's versions, as part of a transaction. This is where S3's versioning rules are.
#pragma once

#include "metadata/id_source.h"
#include "objects/conditions.h"
#include "objects/key_state.h"
#include "objects/transaction.h"

namespace cairn::objects {

// Make at most one change, then commit the transaction.
class KeyEdit {
 public:
  // Makes the key's state a precondition, so whatever is checked against `current` holds at the commit.
  static Task<Result<KeyEdit>> begin(Transaction& transaction, std::string_view key);

  const StoredVersion& current() const { return state_.current; }
  bool has_older_versions() const { return state_.head.exists(); }

  // Absent if there is no such version.
  Task<Result<StoredVersion>> find(VersionId id);

  // Makes `version`, which may be a delete marker, the latest, and returns it with its id and time.
  Task<Result<record::Version>> push(record::Version version, metadata::IdSource& ids);

  // Each takes a version that `current` or `find` gave.
  Task<Result<void>> remove(const StoredVersion& version);
  void rewrite(const StoredVersion& version);

 private:
  KeyEdit(Transaction& transaction, std::string_view key, KeyState state)
      : transaction_(transaction), key_(key), state_(std::move(state)) {}

  ObjectName name() const { return {transaction_.bucket, key_}; }
  BucketId bucket() const { return transaction_.bucket.id(); }
  bool is_current(const StoredVersion& version) const;
  Task<Result<void>> discard(const StoredVersion& version);
  Task<Result<void>> promote_newest_but(uint64_t removed_order);
  void add_to_history(const record::Version& version);
  void take_from_history(const record::Version& version);
  void save_head();

  Transaction& transaction_;
  std::string_view key_;
  KeyState state_;
};

// Commits the transaction with `version` as the key's latest, if `conditions` hold at that moment.
Task<Result<record::Version>> publish(Transaction& transaction, std::string_view key, record::Version version,
                                      const Conditions& conditions, metadata::IdSource& ids);

}  // namespace cairn::objects
