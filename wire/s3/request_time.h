// How far a signed request's time may be from the server's.
#pragma once

#include "base/result.h"
#include "base/time.h"

namespace cairn::wire {

inline constexpr std::chrono::minutes kMaxClockSkew{15};

inline Result<void> check_request_time(std::optional<WallTime> time, WallTime now) {
  if (!time || to_unix_ms(*time) < 0) {
    return fail(Errc::access_denied, "a signed request needs a valid Date or x-amz-date header");
  }
  if (abs(*time - now) <= kMaxClockSkew) return {};
  return fail(Errc::request_time_too_skewed, "the request's time is {} and the server's is {}; check both clocks",
              compact_time(*time), compact_time(now));
}

inline std::unexpected<Error> request_expired() { return fail(Errc::access_denied, "Request has expired"); }

}  // namespace cairn::wire
