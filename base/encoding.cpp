#include "base/encoding.h"

#include <openssl/evp.h>

#include "base/bytes.h"
#include "base/text.h"

namespace cairn {

void append_hex(std::string& out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out.resize(out.size() + bytes.size() * 2);
  char* at = out.data() + out.size() - bytes.size() * 2;
  for (const uint8_t byte : bytes_of(bytes)) {
    *at++ = kDigits[byte >> 4];
    *at++ = kDigits[byte & 15];
  }
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  append_hex(text, bytes);
  return text;
}

std::optional<std::string> from_hex(std::string_view text) {
  if (text.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(2)) {
    const auto byte = parse_number<uint8_t>(text.substr(0, 2), 16);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

std::string to_base64(std::string_view bytes) {
  std::string text(divide_up(bytes.size(), 3) * 4, '\0');
  EVP_EncodeBlock(mutable_bytes_of(text).data(), bytes_of(bytes).data(), static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(divide_up(text.size(), 4) * 3, '\0');
  if (EVP_DecodeBlock(mutable_bytes_of(bytes).data(), bytes_of(text).data(), static_cast<int>(text.size())) < 0) {
    return std::nullopt;
  }
  // OpenSSL counts padding as data, and skips white space.
  bytes.resize(bytes.size() - size_t{text.ends_with('=')} - size_t{text.ends_with("==")});
  if (to_base64(bytes) != text) return std::nullopt;
  return bytes;
}

}  // namespace cairn
