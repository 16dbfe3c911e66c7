// The answer of an administrative endpoint.
#pragma once

#include <boost/json.hpp>

#include "gateway/call.h"

namespace cairn::gateway {

namespace json = boost::json;

inline Task<Result<void>> reply_json(Call& call, json::object body) {
  co_return co_await call.connection.respond(
      call.response().add("Content-Type", "application/json").add("Cache-Control", "no-store"), json::serialize(body));
}

}  // namespace cairn::gateway
