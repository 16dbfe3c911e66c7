// One client of one gateway, which makes its requests as the S3 handlers do and tells a witness of each.
#pragma once

#include <array>

#include "objects/multipart/completion.h"
#include "objects/objects.h"
#include "tests/simulation/witness.h"
#include "tests/support/random.h"

namespace cairn::simulation {

// Few, so that clients meet.
inline constexpr std::array<Key, 6> kKeys{
    {{false, "a"}, {false, "a/b"}, {false, "c"}, {true, "a"}, {true, "a/b"}, {true, "c"}}};

// The plain one, then the versioned one. Neither changes.
using Buckets = std::array<objects::Bucket, 2>;

class Client {
 public:
  Client(objects::Context& gateway, const Buckets& buckets, Witness& witness, test::Random& random)
      : gateway_(gateway), buckets_(buckets), witness_(witness), random_(random) {}

  Task<> make_random_request();

  // Reads all the bytes of every version.
  Task<> read_everything();

  // Deletes every version, and the buckets.
  Task<Result<void>> delete_everything();

 private:
  using Version = objects::record::Version;

  struct Found {
    objects::Object object;
    OperationId made_by;
  };

  struct Part {
    objects::record::Content content;
    Body body;
  };

  using Listing = std::vector<std::pair<Key, Version>>;

  Task<> put(Key key);
  Task<> get(Key key);
  Task<> copy(Key key);
  Task<> remove(Key key);
  Task<> remove_version(Key key);
  Task<> list_objects(Key key);
  Task<> list_versions(Key key);
  Task<> upload_in_parts(Key key);

  Task<std::optional<Found>> find(Key key, std::optional<Witness::Known> version);
  Task<> download(const Found& found, uint64_t offset, uint64_t length);
  Task<Listing> list(bool is_versioned, Operation::Kind kind);
  Task<Result<objects::NewContent>> send(std::string_view bytes);
  Task<std::optional<Part>> put_part(const objects::Upload& upload, uint32_t number);
  Task<std::optional<Part>> copy_part(const objects::Upload& upload, uint32_t number);
  Task<std::optional<Part>> commit_part(const objects::Upload& upload, uint32_t number,
                                        Result<objects::NewContent> content, Body body);
  Task<> complete(Key key, const objects::Upload& upload, std::vector<Part> parts);

  // Perhaps with a condition.
  Operation& begin_put(Key key, std::string etag, Body body, const objects::record::Attributes& signature);
  void end_put(Operation& operation, const Result<Version>& answer);
  static objects::Conditions conditions_of(const Operation& put);

  uint64_t random_size();
  std::pair<uint64_t, uint64_t> random_range(uint64_t size_bytes);
  std::optional<Witness::Known> recent_version(Key key);
  objects::ObjectName name_of(Key key) const { return {buckets_[key.is_versioned ? 1 : 0], key.name}; }

  objects::Context& gateway_;
  const Buckets& buckets_;
  Witness& witness_;
  test::Random& random_;
};

}  // namespace cairn::simulation
