#include "objects/bucket.h"

namespace cairn::objects {
namespace {

std::unexpected<Error> no_such_bucket() { return fail(Errc::no_such_bucket, "The specified bucket does not exist"); }

}  // namespace

Task<Result<Bucket>> Bucket::find(metadata::Reader& store, std::string_view name) {
  auto stored = CAIRN_TRY(co_await metadata::load<record::Bucket>(store, bucket_key(name)));
  if (!stored.exists()) co_return no_such_bucket();
  co_return Bucket{std::string(name), std::move(stored)};
}

Task<Result<Bucket>> Bucket::reload(metadata::Reader& store) const {
  Bucket latest = CAIRN_TRY(co_await find(store, name));
  if (latest.id() != id()) co_return no_such_bucket();
  co_return latest;
}

}  // namespace cairn::objects
