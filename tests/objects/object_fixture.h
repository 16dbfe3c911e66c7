// One bucket on a simulated server.
#pragma once

#include "objects/buckets.h"
#include "objects/objects.h"
#include "tests/support/server_fixture.h"
#include "tests/support/transfers.h"

namespace cairn::objects {

using test::must;
using test::Problems;

class ObjectFixture : public test::ServerFixture {
 protected:
  ObjectFixture() {
    must(run(create_bucket(context(), "bucket", {}, {})));
    bucket = must(run(Bucket::find(server->store(), "bucket")));
  }

  Context& context() { return server->gateway(); }
  Transaction begin() { return must(run(Transaction::begin(server->store(), bucket))); }

  record::Version put(std::string_view key, std::string_view bytes) {
    test::Sender sender(bytes, {});
    const NewContent content = must(run(receive(context(), sender, std::nullopt)));
    return must(run(put_object(context(), {bucket, key}, content, {}, {})));
  }

  Object find(std::string_view key, std::optional<VersionId> id = {}) {
    return must(run(find_object(context(), {bucket, key}, id)));
  }

  Deletion remove(std::string_view key, std::optional<VersionId> id = {}) {
    return must(run(delete_object(context(), {bucket, key}, id, std::nullopt)));
  }

  std::string bytes_in(const Object& object) {
    Reading reading = must(run(read(context(), object, 0, object.version->content().size())));
    std::string received;
    must(run(test::download(reading.reader, std::move(reading.first), received)));
    return received;
  }

  Problems miscounted_references() { return must(run(test::audit_references(server->store()))); }

  Problems remains_without_bucket() {
    must(run(delete_bucket(context(), bucket)));
    return remains_after_restart();
  }

  Bucket bucket;
};

}  // namespace cairn::objects
