// The table of operations. Routing, authorisation, the refusal of what is not built, and metrics all read it.
#pragma once

#include "gateway/auth/authorisation.h"

namespace cairn::gateway {

// `own` is cairn's own endpoints, under /-/.
enum class Target { service, bucket, object, own };

// Headers that change what a write means, and that only some operations honour.
enum Honours : unsigned {
  honours_none = 0,
  honours_if_match = 1,
  honours_if_none_match = 2,
  honours_copy_source = 4,  // the route is chosen only if x-amz-copy-source is present
  honours_copy_range = 8,
};

struct Route {
  std::string_view operation;
  wire::Method method;
  Target target;
  std::string_view selector;  // the parameter that picks this route, if any; for Target::own, the path under /-/
  Access access;
  HandlerFunction handler;
  std::string_view parameters = {};  // the others that it takes, with spaces between
  unsigned honours = honours_none;
};

// Errc::not_implemented unless some operation takes the call's method, target and every one of its parameters.
Result<const Route*> find_route(const Call& call);

// The first path segment of cairn's own endpoints. No bucket can have this name.
inline constexpr std::string_view kSystemBucket = "-";

}  // namespace cairn::gateway
