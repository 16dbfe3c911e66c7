#include "gateway/system/handlers.h"
#include "metadata/tables.h"

namespace cairn::gateway {

Task<Result<void>> report_health(Call& call) {
  co_return co_await call.connection.respond(call.response().add("Content-Type", "text/plain"), "ok\n");
}

// A store that can only be read is still worth sending requests to.
Task<Result<void>> report_readiness(Call& call) {
  if (!co_await call.services.objects.store.get(make_key(metadata::Table::schema))) {
    co_return fail(Errc::unavailable, "the metadata cannot be read");
  }
  co_return co_await report_health(call);
}

Task<Result<void>> report_metrics(Call& call) {
  co_return co_await call.connection.respond(call.response().add("Content-Type", "text/plain; version=0.0.4"),
                                             call.services.metrics.render());
}

}  // namespace cairn::gateway
