// The status and headers of an HTTP response. The connection adds Date, Content-Length and Connection.
#pragma once

#include <string>
#include <string_view>

namespace cairn::wire {

class Response {
 public:
  explicit Response(int status_code = 200) : status(status_code) {}

  // `value` may be a user's text: it cannot end the header. `name` must be a token.
  Response& add(std::string_view name, std::string_view value);

  // Each ends with CRLF.
  const std::string& header_lines() const { return lines_; }

  int status;

 private:
  std::string lines_;
};

// Whether `name` can be a header's name.
bool is_token(std::string_view name);

}  // namespace cairn::wire
