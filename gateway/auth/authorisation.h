// Who may do what. A user reaches their own buckets and no others; root manages users.
#pragma once

#include "gateway/call.h"

namespace cairn::gateway {

enum class Access {
  anyone,
  metrics_token,
  any_user,
  bucket_owner,
  root,
};

// With Access::bucket_owner, also sets the call's bucket.
Task<Result<void>> authorise(Call& call, Access access);

// Any bucket that a request touches goes through here, before anything in it is looked at. `expected_owner_header`
// names the header in which the client may say who should own it.
Task<Result<objects::Bucket>> authorised_bucket(const Call& call, std::string_view name,
                                                std::string_view expected_owner_header);

}  // namespace cairn::gateway
