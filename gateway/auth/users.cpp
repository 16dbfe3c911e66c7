#include "gateway/auth/users.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/random.h"
#include "base/text.h"
#include "metadata/records.h"
#include "metadata/tables.h"
#include "objects/buckets.h"

namespace cairn::gateway {
namespace {

using metadata::Batch;

constexpr size_t kMaxNameBytes = 64;

std::string user_key(std::string_view name = {}) { return make_key(metadata::Table::user, name); }
std::string access_key_key(std::string_view access_key) { return make_key(metadata::Table::access_key, access_key); }

// Of the lengths that AWS uses, and safe in a shell, a URL or a settings file.
KeyPair random_keys() {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
  std::string access_key = secure_random_bytes(18);
  for (char& letter : access_key) letter = kAlphabet[static_cast<uint8_t>(letter) % kAlphabet.size()];
  return {"CK" + access_key, to_hex(secure_random_bytes(20))};
}

Result<void> check_name(std::string_view name) {
  const auto allowed = [](char c) {
    return (to_lower(c) >= 'a' && to_lower(c) <= 'z') || (c >= '0' && c <= '9') ||
           std::string_view("+=,.@_-").contains(c);
  };
  if (name.empty() || name.size() > kMaxNameBytes || !std::ranges::all_of(name, allowed)) {
    return fail(Errc::invalid_argument, "a user's name has 1 to {} letters, digits and +=,.@_-", kMaxNameBytes);
  }
  if (name == kRootName) return fail(Errc::invalid_argument, "root is built in, and cannot be added or removed");
  return {};
}

std::unexpected<Error> unknown_key() {
  return fail(Errc::invalid_access_key_id, "The AWS Access Key Id you provided does not exist in our records.");
}

}  // namespace

std::string canonical_id(const Identity& user) { return fmt::format("{:064x}", user.id()); }

Task<Result<KeyPair>> Users::stored_root_keys() {
  const auto root = CAIRN_TRY(co_await metadata::load<record::User>(store_, user_key(kRootName)));
  if (!root.exists()) co_return co_await create(kRootName, kRootId);
  co_return KeyPair{root->access_keys(0), CAIRN_TRY(co_await find_key(root->access_keys(0))).secret()};
}

Task<Result<record::AccessKey>> Users::find_key(std::string_view access_key) {
  if (root_keys_ && access_key == root_keys_->access_key) {
    record::AccessKey key;
    key.set_secret(root_keys_->secret_key);
    key.mutable_user()->set_id(kRootId);
    key.mutable_user()->set_name(std::string(kRootName));
    co_return key;
  }
  auto key = CAIRN_TRY(co_await metadata::load<record::AccessKey>(store_, access_key_key(access_key)));
  if (!key.exists() || (root_keys_ && key->user().id() == kRootId)) co_return unknown_key();
  co_return std::move(key.record);
}

Task<Result<KeyPair>> Users::add(std::string_view name) {
  CAIRN_TRY(check_name(name));
  const uint64_t id = CAIRN_TRY(co_await ids_.next());
  Result<KeyPair> keys = co_await create(name, id);
  if (failed_with(keys, Errc::conflict)) co_return fail(Errc::user_already_exists, "the user {} already exists", name);
  co_return keys;
}

Task<Result<KeyPair>> Users::create(std::string_view name, uint64_t id) {
  KeyPair keys = random_keys();
  record::User user;
  user.set_id(id);
  user.add_access_keys(keys.access_key);
  record::AccessKey key;
  key.set_secret(keys.secret_key);
  key.mutable_user()->set_id(id);
  key.mutable_user()->set_name(std::string(name));

  Batch batch;
  batch.require(user_key(name), metadata::kAbsent);
  batch.require(access_key_key(keys.access_key), metadata::kAbsent);
  batch.put(user_key(name), user.SerializeAsString());
  batch.put(access_key_key(keys.access_key), key.SerializeAsString());
  CAIRN_TRY(co_await store_.commit(std::move(batch)));
  co_return keys;
}

Task<Result<void>> Users::remove(std::string_view name) {
  CAIRN_TRY(check_name(name));
  const auto user = CAIRN_TRY(co_await metadata::load<record::User>(store_, user_key(name)));
  if (!user.exists()) co_return fail(Errc::no_such_user, "there is no user {}", name);
  Batch batch;
  batch.require(user_key(name), user.revision);
  objects::require_no_buckets(batch, user->id());
  batch.erase(user_key(name));
  for (const std::string& access_key : user->access_keys()) batch.erase(access_key_key(access_key));
  const auto removed = co_await store_.commit(std::move(batch));
  if (failed_with(removed, Errc::conflict)) {
    co_return fail(Errc::user_owns_buckets, "{} still owns buckets; delete them first, with that user's keys", name);
  }
  CAIRN_TRY(removed);
  co_return {};
}

Task<Result<std::vector<Users::Listed>>> Users::list() {
  std::vector<Listed> users;
  const auto add_listed = [&](metadata::Page::View row) -> Result<void> {
    const auto user = CAIRN_TRY_SYNC(metadata::parse<record::User>(row.value));
    if (user.id() != kRootId) users.push_back({std::string(row.key.substr(user_key().size())), user.access_keys(0)});
    return {};
  };
  CAIRN_TRY(co_await for_each_row(store_, metadata::Range::with_prefix(user_key()), add_listed));
  co_return users;
}

Task<Result<Batch>> Users::while_exists(const Identity& user) {
  Batch batch;
  if (user.id() == kRootId) co_return batch;
  const auto stored = CAIRN_TRY(co_await metadata::load<record::User>(store_, user_key(user.name())));
  if (stored->id() != user.id()) co_return unknown_key();
  batch.require(user_key(user.name()), stored.revision);
  co_return batch;
}

}  // namespace cairn::gateway
