// The server's side of TLS, over any stream.
#pragma once

#include <filesystem>
#include <memory>

#include "wire/http/stream.h"

struct ssl_ctx_st;

namespace cairn::wire {

// Safe to use from any event loop.
class TlsContext {
 public:
  // Both files are PEM; the first may hold a chain.
  static Result<TlsContext> load(const std::filesystem::path& certificate, const std::filesystem::path& key);

  // The handshake happens during the first read.
  std::unique_ptr<Stream> secure(std::unique_ptr<Stream> plain) const;

 private:
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace cairn::wire
