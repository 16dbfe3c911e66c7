// Bytes as hexadecimal and Base64 text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cairn {

// Lower case.
void append_hex(std::string& out, std::string_view bytes);
std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view text);

// With padding, which `from_base64` insists on.
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

}  // namespace cairn
