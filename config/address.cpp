#include "config/address.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace cairn::config {
namespace {

Result<std::string> parse_host(std::string_view text) {
  if (text.empty()) return "0.0.0.0";
  if (!text.starts_with('[') || !text.ends_with(']')) return parse_host_name(text);

  std::string inside(text.substr(1, text.size() - 2));
  in6_addr parsed{};
  if (inet_pton(AF_INET6, inside.c_str(), &parsed) != 1) {
    return fail(Errc::invalid_argument, "{:?} is not an IPv6 address", inside);
  }
  return inside;
}

}  // namespace

Result<Address> parse_address(std::string_view text) {
  const size_t colon = text.rfind(':');
  const auto host = parse_host(text.substr(0, colon));
  if (colon == std::string_view::npos || !host) {
    return fail(Errc::invalid_argument,
                "{:?} is not an address; write HOST:PORT, such as 127.0.0.1:9000, [::1]:9000, or :9000 for all "
                "interfaces",
                text);
  }
  const auto port = parse_number<uint16_t>(text.substr(colon + 1));
  if (!port) return fail(Errc::invalid_argument, "{:?} does not end in a port from 0 to 65535", text);
  return Address{*host, *port};
}

Result<std::string> parse_host_name(std::string_view text) {
  std::string name = to_lower(text);
  if (name.ends_with('.')) name.pop_back();

  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) || c == '.' || c == '-' || c == '_'; };
  const bool has_empty_label = ("." + name + ".").contains("..");
  if (has_empty_label || !std::ranges::all_of(name, is_allowed)) {
    return fail(Errc::invalid_argument,
                "{:?} is not a host name; write one such as s3.example.com, with no scheme, port or wildcard", text);
  }
  return name;
}

}  // namespace cairn::config
