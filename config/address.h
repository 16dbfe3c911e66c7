// Network addresses as people write them. Nothing is looked up. For any thread.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace cairn::config {

struct Address {
  std::string host = "127.0.0.1";  // a name, or an IP address without brackets
  uint16_t port = 9000;            // 0 lets the system choose

  bool operator==(const Address&) const = default;
};

// Takes HOST:PORT, [::1]:9000, or :9000 for all interfaces, which gives the host 0.0.0.0.
Result<Address> parse_address(std::string_view text);

// A DNS name, in lower case and without a final dot.
Result<std::string> parse_host_name(std::string_view text);

}  // namespace cairn::config
