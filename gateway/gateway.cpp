#include "gateway/gateway.h"

#include "base/encoding.h"
#include "base/log.h"
#include "base/text.h"
#include "gateway/header_rules.h"
#include "objects/limits.h"
#include "wire/s3/s3_error.h"

namespace cairn::gateway {
namespace {

std::string_view operation_of(const Route* route) { return route != nullptr ? route->operation : "Unknown"; }

// The longest domain counts, so that both example.com and s3.example.com can be among them.
std::string bucket_in_host(std::string_view host_header, const std::vector<std::string>& domains) {
  const std::string host = to_lower(take_until(host_header, ':'));
  std::optional<size_t> rest_bytes;
  for (const std::string& domain : domains) {
    if (!host.ends_with(domain)) continue;
    const size_t bytes = host.size() - domain.size();
    if (bytes == 0 || host[bytes - 1] == '.') rest_bytes = std::min(bytes, rest_bytes.value_or(bytes));
  }
  return rest_bytes > 1U ? host.substr(0, *rest_bytes - 1) : "";
}

Result<void> address(Call& call) {
  call.uri = CAIRN_TRY_SYNC(wire::Uri::parse(call.request.target));
  call.bucket_name = bucket_in_host(call.header("host").value_or(""), call.services.options.domains);
  call.is_virtual_hosted = !call.bucket_name.empty();
  call.key = std::string_view(call.uri.path).substr(1);
  if (!call.is_virtual_hosted) call.bucket_name = take_until(call.key, '/');
  return {};
}

Task<> send_error(Call& call, const Route* route, const Error& error) {
  if (error.code == Errc::disconnected) co_return;
  const wire::S3Error kind = wire::s3_error_for(error.code);
  static log::Throttle throttle;
  if (kind.status >= 500 && error.code != Errc::not_implemented && throttle.allows()) {
    log::error("a request failed", {{"operation", operation_of(route)},
                                    {"bucket", call.bucket_name},
                                    {"key", call.key},
                                    {"request_id", call.request_id},
                                    {"cause", error.message}});
  }
  // A wrong Content-Length looks like this, and would leave the rest of the body to be taken for the next request.
  if (error.code == Errc::bad_digest || error.code == Errc::content_sha256_mismatch) call.connection.close_when_idle();
  if (call.connection.status() != 0) co_return;  // too late: the connection is aborted instead

  wire::XmlWriter xml = wire::error_document(kind.name, error.message, call.request_id);
  for (const auto& [name, text] : call.error_details.elements) xml.add(name, text);
  if (error.code == Errc::precondition_failed) {
    // s3fs tells an exclusive create that failed by this.
    const bool by_none_match = call.header("if-none-match") && !call.header("if-match");
    if (by_none_match || call.header("if-match")) xml.add("Condition", by_none_match ? "If-None-Match" : "If-Match");
  }
  wire::Response head = call.error_details.headers.value_or(call.response());
  head.status = kind.status;
  std::ignore = co_await call.reply(xml, std::move(head));
}

}  // namespace

Task<> Gateway::handle(wire::Connection& connection) {
  const Instant started = now();
  Call call = begin_call(connection);
  call.request = connection.request();
  const Route* route = nullptr;
  if (const auto handled = co_await dispatch(call, route); !handled) co_await send_error(call, route, handled.error());
  record(call, route, started);
}

Task<> Gateway::refuse(wire::Connection& connection, Error error) {
  Call call = begin_call(connection);
  co_await send_error(call, nullptr, error);
  record(call, nullptr, now());
}

Call Gateway::begin_call(wire::Connection& connection) {
  return {services_, connection, {}, to_hex(big_endian(next_request_id_++))};
}

Task<Result<void>> Gateway::dispatch(Call& call, const Route*& route) {
  CAIRN_TRY(address(call));
  const Result<const Route*> found = find_route(call);
  route = found.value_or(nullptr);
  const bool is_unsigned =
      route != nullptr && (route->access == Access::anyone || route->access == Access::metrics_token);
  if (!is_unsigned) CAIRN_TRY(co_await authenticator_.authenticate(call));
  CAIRN_TRY(found);
  CAIRN_TRY(co_await authorise(call, route->access));
  CAIRN_TRY(check_headers(call, *route));
  if (route->target == Target::object) CAIRN_TRY(objects::check_key(call.key));
  if (route->target == Target::own) co_return co_await route->handler(call);
  ++serving_;
  Result<void> handled = co_await route->handler(call);
  last_served_.store(now(), std::memory_order_relaxed);
  --serving_;
  co_return handled;
}

void Gateway::record(const Call& call, const Route* route, Instant started) {
  const int status = call.connection.status();
  auto found = series_.find({route, status});
  if (found == series_.end()) {
    const std::string operation(operation_of(route));
    const Series series{
        services_.metrics.counter("cairn_requests_total", "Requests that were answered",
                                  {{"operation", operation}, {"status", std::to_string(status)}}),
        services_.metrics.seconds("cairn_request_duration_seconds", "From a request's head to its response's last byte",
                                  {{"operation", operation}})};
    found = series_.emplace(std::pair(route, status), series).first;
  }
  const double seconds = std::chrono::duration<double>(now() - started).count();
  found->second.requests.Increment();
  found->second.duration.Observe(seconds);
  if (!log::debug_enabled()) return;
  log::debug("request", {{"operation", operation_of(route)},
                         {"bucket", call.bucket_name},
                         {"key", call.key},
                         {"user", call.user ? call.user->name() : ""},
                         {"status", status},
                         {"seconds", seconds},
                         {"request_id", call.request_id}});
}

}  // namespace cairn::gateway
