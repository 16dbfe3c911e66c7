#include "wire/http/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/check.h"

namespace cairn::wire {
namespace {

// Several records go in one system call. Asio's own TLS stream makes a call for each, and cannot resume a write that
// met its deadline.
constexpr size_t kRingBytes = 68_KiB;
constexpr size_t kRecordBytes = SSL3_RT_MAX_PLAIN_LENGTH;
constexpr size_t kRecordOverheadBytes = 512;

std::string last_error() {
  const unsigned long error = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error)) return std::generic_category().message(ERR_GET_REASON(error));
  const char* reason = ERR_reason_error_string(error);
  return reason != nullptr ? reason : "the peer closed the connection";
}

// OpenSSL works on one end of a pair of ring buffers, and the plain stream reads into and writes from the other.
class TlsStream final : public Stream {
 public:
  TlsStream(SSL_CTX* context, std::unique_ptr<Stream> plain)
      : plain_(std::move(plain)), tls_(SSL_new(context), SSL_free) {
    BIO* inner = nullptr;
    BIO* outer = nullptr;
    CAIRN_CHECK(tls_ && BIO_new_bio_pair(&inner, kRingBytes, &outer, kRingBytes) == 1);
    network_.reset(outer);
    SSL_set_bio(tls_.get(), inner, inner);
    SSL_set_accept_state(tls_.get());
  }

  Task<Result<size_t>> read_some(MutableBytes into, Instant deadline) override {
    while (true) {
      size_t filled = 0;
      for (size_t got = 0; filled < into.size(); filled += got) {
        if (SSL_read_ex(tls_.get(), &into[filled], into.size() - filled, &got) != 1) break;
      }
      const int need = filled > 0 ? SSL_ERROR_NONE : SSL_get_error(tls_.get(), 0);
      if (need == SSL_ERROR_NONE) {
        ERR_clear_error();  // the next call meets the same failure
        co_return filled;
      }
      if (need != SSL_ERROR_WANT_READ && need != SSL_ERROR_WANT_WRITE) {
        const std::string cause = last_error();
        std::ignore = co_await flush(deadline);  // the alert tells the peer why
        co_return fail(Errc::disconnected, "TLS: {}", cause);
      }
      if (!CAIRN_TRY(co_await flush(deadline))) co_return 0;
      if (need == SSL_ERROR_WANT_READ && !CAIRN_TRY(co_await receive(deadline))) co_return 0;
    }
  }

  Task<Result<size_t>> write_some(std::span<const ConstBytes> pieces, Instant deadline) override {
    if (!CAIRN_TRY(co_await flush(deadline))) co_return 0;
    size_t taken = 0;
    for (ConstBytes piece : pieces) {
      while (!piece.empty()) {
        size_t count = std::min(piece.size(), kRecordBytes);
        if (BIO_ctrl_get_write_guarantee(SSL_get_wbio(tls_.get())) < count + kRecordOverheadBytes) co_return taken;
        if (SSL_write_ex(tls_.get(), piece.data(), count, &count) != 1) {
          co_return fail(Errc::disconnected, "TLS: {}", last_error());
        }
        piece = piece.subspan(count);
        taken += count;
      }
    }
    co_return taken;
  }

  Task<Result<bool>> flush(Instant deadline) override {
    while (BIO_ctrl_pending(network_.get()) > 0) {
      char* start = nullptr;
      const auto count = static_cast<size_t>(BIO_nread0(network_.get(), &start));
      const ConstBytes pending = bytes_of({start, count});
      const size_t sent = CAIRN_TRY(co_await plain_->write_some({&pending, 1}, deadline));
      if (sent == 0) co_return false;
      BIO_nread(network_.get(), &start, static_cast<int>(sent));
    }
    co_return true;
  }

  Task<Result<bool>> wait_for_room(Instant deadline) override {
    if (!CAIRN_TRY(co_await flush(deadline))) co_return false;
    co_return co_await plain_->wait_for_room(deadline);
  }

  Task<> close_gently(Instant deadline) override {
    SSL_shutdown(tls_.get());
    ERR_clear_error();
    if (co_await flush(deadline)) co_await plain_->close_gently(deadline);
  }

  void abort() override { plain_->abort(); }

 private:
  Task<Result<bool>> receive(Instant deadline) {
    char* start = nullptr;
    const auto room = static_cast<size_t>(BIO_nwrite0(network_.get(), &start));
    const size_t got = CAIRN_TRY(co_await plain_->read_some({reinterpret_cast<uint8_t*>(start), room}, deadline));
    if (got > 0) BIO_nwrite(network_.get(), &start, static_cast<int>(got));
    co_return got > 0;
  }

  std::unique_ptr<Stream> plain_;
  std::unique_ptr<SSL, decltype(&SSL_free)> tls_;
  std::unique_ptr<BIO, decltype(&BIO_free)> network_{nullptr, BIO_free};
};

}  // namespace

Result<TlsContext> TlsContext::load(const std::filesystem::path& certificate, const std::filesystem::path& key) {
  TlsContext loaded;
  loaded.context_.reset(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* context = loaded.context_.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256");
  SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });  // never prompt
  if (SSL_CTX_use_certificate_chain_file(context, certificate.c_str()) != 1) {
    return fail(Errc::invalid_argument, "cannot use {} as a PEM certificate: {}", certificate.string(), last_error());
  }
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return fail(Errc::invalid_argument, "cannot use {} as the unencrypted PEM key of {}: {}", key.string(),
                certificate.string(), last_error());
  }
  return loaded;
}

std::unique_ptr<Stream> TlsContext::secure(std::unique_ptr<Stream> plain) const {
  return std::make_unique<TlsStream>(context_.get(), std::move(plain));
}

}  // namespace cairn::wire
