// S3's versioning rules for one key, against a plain list of its versions.
#include "objects/listing.h"
#include "tests/objects/object_fixture.h"

namespace cairn::objects {
namespace {

using Versioning = record::Bucket::Versioning;

struct ModelVersion {
  VersionId id;
  std::optional<std::string_view> bytes;  // none in a delete marker
};

class KeyEditTest : public ObjectFixture, public testing::WithParamInterface<uint64_t> {
 protected:
  void change_something() {
    const uint64_t choice = choices_.below(20);
    if (choice < 2) {
      set_versioning(choice == 0 ? record::Bucket::SUSPENDED : record::Bucket::ENABLED);
    } else if (choice < 7) {
      const std::string_view bytes = choices_.bytes(choices_.between(1, 2000));
      push({VersionId::of(put("key", bytes)), bytes});
    } else if (choice < 10) {
      delete_latest();
    } else if (choice < 12 && !versions.empty()) {
      restore(choices_.pick(versions));
    } else if (!versions.empty()) {
      delete_version(choices_.pick(versions).id);
    }
  }

  void delete_version(VersionId id) {
    remove("key", id);
    forget(id);
    EXPECT_TRUE(failed_with(run(find_object(context(), {bucket, "key"}, id)), Errc::no_such_version));
  }

  void expect_listing_as_modelled() {
    std::vector<std::string> listed;
    must(run(list_versions(context(), bucket, {}, std::nullopt, [&](auto, const auto& version, bool is_latest) {
      EXPECT_EQ(is_latest, listed.empty());
      listed.push_back(VersionId::of(version).to_string());
    })));
    std::vector<std::string> modelled;
    modelled.reserve(versions.size());
    for (const ModelVersion& version : versions) modelled.push_back(version.id.to_string());
    EXPECT_EQ(listed, modelled);
  }

  void expect_reads_as_modelled() {
    for (const auto& [id, bytes] : versions) {
      const Object object = find("key", id);
      EXPECT_TRUE(bytes ? bytes_in(object) == *bytes : object.version->is_delete_marker());
    }
    if (versions.empty()) {
      EXPECT_TRUE(failed_with(run(find_object(context(), {bucket, "key"}, std::nullopt)), Errc::no_such_key));
    } else {
      EXPECT_EQ(VersionId::of(find("key").version.record), versions.front().id);
    }
  }

  std::deque<ModelVersion> versions;  // newest first

 private:
  void set_versioning(Versioning versioning) {
    must(run(update_bucket(context(), bucket, [&](record::Bucket& stored) { stored.set_versioning(versioning); })));
    bucket = must(run(bucket.reload(server->store())));
  }

  void delete_latest() {
    const Deletion deletion = remove("key");
    EXPECT_EQ(deletion.is_delete_marker, bucket.has_history());
    if (deletion.is_delete_marker) {
      push({*deletion.version, std::nullopt});
    } else {
      forget({});
    }
  }

  // A copy of a version onto its own key, which shares its blob.
  void restore(ModelVersion version) {
    if (!version.bytes) return;
    const auto copy = must(run(copy_object(context(), find("key", version.id), {bucket, "key"}, {}, std::nullopt, {})));
    push({VersionId::of(copy), version.bytes});
  }

  // Unless versioning is enabled a new version is the null one, and there is at most one of those.
  void push(ModelVersion version) {
    EXPECT_EQ(version.id.is_null(), bucket.stored->versioning() != record::Bucket::ENABLED);
    if (version.id.is_null()) forget({});
    versions.push_front(version);
  }

  void forget(VersionId id) {
    std::erase_if(versions, [&](const ModelVersion& version) { return version.id == id; });
  }

  test::Random choices_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Seeds, KeyEditTest, testing::Range<uint64_t>(0, 8));

TEST_P(KeyEditTest, VersionsFollowTheModelAndTheirReferencesReturnToZero) {
  for (int step = 0; step < 150 && !HasFailure(); ++step) {
    SCOPED_TRACE(fmt::format("step {}", step));
    change_something();
    expect_listing_as_modelled();
    expect_reads_as_modelled();
    EXPECT_EQ(miscounted_references(), Problems{});
  }
  while (!versions.empty()) delete_version(random.pick(versions).id);
  EXPECT_EQ(remains_without_bucket(), Problems{});
}

}  // namespace
}  // namespace cairn::objects
