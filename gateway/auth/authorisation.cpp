#include "gateway/auth/authorisation.h"

#include "base/text.h"

namespace cairn::gateway {
namespace {

std::unexpected<Error> denied() { return fail(Errc::access_denied, "Access Denied"); }

Result<void> check_metrics_token(Call& call) {
  const std::string& token = call.services.options.metrics_token;
  std::string_view given = call.header("authorization").value_or("");
  const bool is_bearer = equal_ignoring_case(take_until(given, ' '), "Bearer");
  if (is_bearer && !token.empty() && equal_in_constant_time(trim(given), token)) return {};
  call.error_details.headers = call.response().add("WWW-Authenticate", "Bearer");
  return fail(Errc::unauthorized, "the metrics need the server's CAIRN_METRICS_TOKEN as a bearer token");
}

}  // namespace

Task<Result<void>> authorise(Call& call, Access access) {
  if (access == Access::anyone) co_return {};
  if (access == Access::metrics_token) co_return check_metrics_token(call);
  if (!call.user) co_return denied();
  if (!call.header("x-amz-security-token").value_or("").empty()) {
    co_return fail(Errc::invalid_token, "this server issues no session tokens; unset AWS_SESSION_TOKEN");
  }
  if (access == Access::root && call.user->id() != kRootId)
    co_return fail(Errc::access_denied, "only root may do that");
  if (access == Access::bucket_owner) {
    call.bucket = CAIRN_TRY(co_await authorised_bucket(call, call.bucket_name, "x-amz-expected-bucket-owner"));
  }
  co_return {};
}

Task<Result<objects::Bucket>> authorised_bucket(const Call& call, std::string_view name,
                                                std::string_view expected_owner_header) {
  objects::Bucket bucket = CAIRN_TRY(co_await objects::Bucket::find(call.services.objects.store, name));
  const Identity& owner = bucket.stored->owner();
  const auto expected_owner = call.header(expected_owner_header);
  if (owner.id() != call.user->id() || (expected_owner && expected_owner != canonical_id(owner))) co_return denied();
  co_return bucket;
}

}  // namespace cairn::gateway
