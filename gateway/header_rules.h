// Refuses headers that would change a request's meaning if they were honoured, so that none is ever ignored.
#pragma once

#include "gateway/routes.h"

namespace cairn::gateway {

// A write is refused for any x-amz- header that is not known to be honoured or harmless.
Result<void> check_headers(const Call& call, const Route& route);

}  // namespace cairn::gateway
