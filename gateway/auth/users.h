// Who may sign requests. Safe to use from any event loop.
#pragma once

#include <limits>
#include <optional>

#include "gateway/auth/records.pb.h"
#include "metadata/id_source.h"

namespace cairn::gateway {

using Identity = objects::record::Owner;

// Root manages users. To S3 it is a user like any other, with its own buckets.
inline constexpr uint64_t kRootId = std::numeric_limits<uint64_t>::max();
inline constexpr std::string_view kRootName = "root";

// As S3 shows it.
std::string canonical_id(const Identity& user);

struct KeyPair {
  std::string access_key;
  std::string secret_key;
};

class Users {
 public:
  struct Listed {
    std::string name;
    std::string access_key;
  };

  // `root_keys` come from the environment, are never stored, and take the place of any stored ones.
  Users(metadata::Store& store, metadata::IdSource& ids, std::optional<KeyPair> root_keys)
      : store_(store), ids_(ids), root_keys_(std::move(root_keys)) {}

  // Root's stored keys, made on the first call.
  Task<Result<KeyPair>> stored_root_keys();

  // Errc::invalid_access_key_id if there is no such key.
  Task<Result<record::AccessKey>> find_key(std::string_view access_key);

  Task<Result<KeyPair>> add(std::string_view name);
  Task<Result<void>> remove(std::string_view name);

  // Without root.
  Task<Result<std::vector<Listed>>> list();

  // A batch that fails if the user is removed first.
  Task<Result<metadata::Batch>> while_exists(const Identity& user);

 private:
  Task<Result<KeyPair>> create(std::string_view name, uint64_t id);

  metadata::Store& store_;
  metadata::IdSource& ids_;
  std::optional<KeyPair> root_keys_;
};

}  // namespace cairn::gateway
