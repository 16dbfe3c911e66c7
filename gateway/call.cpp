#include "gateway/call.h"

namespace cairn::gateway {

wire::Response Call::response(int status) const {
  wire::Response head(status);
  head.add("x-amz-request-id", request_id);
  return head;
}

Task<Result<void>> Call::reply(wire::Response head) const { co_return co_await connection.respond(head); }

Task<Result<void>> Call::reply(wire::XmlWriter& xml, wire::Response head) const {
  co_return co_await connection.respond(head.add("Content-Type", "application/xml"), xml.finish());
}

}  // namespace cairn::gateway
