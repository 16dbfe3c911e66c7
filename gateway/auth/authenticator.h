// Checks a request's signature, once, before any handler. Used from one event loop.
#pragma once

#include <map>

#include "gateway/call.h"
#include "wire/s3/signature_v2.h"

namespace cairn::gateway {

// Whether a query parameter is part of a signature, or a header in a presigned URL.
bool is_signing_parameter(std::string_view name);

class Authenticator {
 public:
  // Sets the call's payload, and its user unless it is anonymous.
  Task<Result<void>> authenticate(Call& call);

 private:
  struct SigningKey {
    std::string secret;
    std::string scope;
    HmacSha256 key;
  };

  Task<Result<void>> verify_v4(Call& call, wire::v4::Claim claim);
  const HmacSha256& signing_key(const wire::v4::Claim& claim, const std::string& secret);

  std::map<std::string, SigningKey, std::less<>> signing_keys_;  // by access key
};

}  // namespace cairn::gateway
