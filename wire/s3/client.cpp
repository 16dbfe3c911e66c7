#include "wire/s3/client.h"

#include <boost/asio/ssl.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/ssl.hpp>
#include <boost/url/parse.hpp>

#include "wire/s3/signature_v4.h"
#include "wire/s3/xml_reader.h"

namespace cairn::wire {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;

constexpr std::chrono::seconds kDeadline{60};
constexpr std::chrono::minutes kAnswerDeadline{15};  // some answers take a pass over all the metadata
constexpr size_t kReadBytes = 64_KiB;

using HttpRequest = http::request<http::empty_body>;
using Body = http::basic_dynamic_body<beast::flat_buffer>;
using HttpResponse = http::response<Body>;

Result<HttpRequest> signed_request(const Endpoint& endpoint, std::string_view method, std::string_view host,
                                   const std::string& target) {
  const std::string timestamp = compact_time(floor<std::chrono::milliseconds>(std::chrono::system_clock::now()));
  const std::string scope = fmt::format("{}/{}/s3/aws4_request", timestamp.substr(0, 8), endpoint.region);
  const std::string payload_hash = v4::sha256_hex("");
  const Request head{.method_name = method,
                     .headers = {{"host", host}, {"x-amz-content-sha256", payload_hash}, {"x-amz-date", timestamp}}};
  const v4::Claim claim{.scope = scope,
                        .signed_headers = "host;x-amz-content-sha256;x-amz-date",
                        .payload_hash = payload_hash,
                        .timestamp = timestamp};
  const Uri uri = CAIRN_TRY_SYNC(Uri::parse(target));

  HttpRequest request(http::string_to_verb(method), target, 11);
  for (const auto& [name, value] : head.headers) request.set(name, value);
  request.set(
      http::field::authorization,
      fmt::format("{} Credential={}/{}, SignedHeaders={}, Signature={}", v4::kAlgorithm, endpoint.access_key, scope,
                  claim.signed_headers, v4::sign(v4::signing_key(endpoint.secret_key, scope), head, uri, claim)));
  request.prepare_payload();
  return request;
}

std::unexpected<Error> refusal(const HttpResponse& response) {
  const auto error = XmlElement::parse(beast::buffers_to_string(response.body().data()), "Error");
  if (!error) return fail(Errc::io, "the server answered with status {}; is it cairn?", response.result_int());
  return fail(Errc::io, "{} ({})", error->required_text("Message").value_or(""),
              error->required_text("Code").value_or(""));
}

// Beast's deadlines apply only to its asynchronous calls. Throws boost::system::system_error.
class Exchange {
 public:
  explicit Exchange(const Endpoint& endpoint) {
    if (endpoint.ca_bundle.empty()) {
      tls_.set_default_verify_paths();
    } else {
      tls_.load_verify_file(endpoint.ca_bundle);
    }
    tls_.set_verify_mode(asio::ssl::verify_peer);
  }

  Result<void> perform(const boost::urls::url_view& url, const HttpRequest& request, const BodySink& sink) {
    const std::string host = url.host_address();
    const std::string service = url.has_port() ? url.port() : url.scheme();
    const auto addresses = asio::ip::tcp::resolver(context_).resolve(host, service);
    beast::ssl_stream<beast::tcp_stream> stream(context_, tls_);
    stream.next_layer().expires_after(kDeadline);
    wait([&](auto done) { stream.next_layer().async_connect(addresses, done); });
    if (url.scheme() == "http") return send(stream.next_layer(), request, sink);

    stream.set_verify_callback(asio::ssl::host_name_verification(host));
    SSL_set_tlsext_host_name(stream.native_handle(), host.c_str());
    wait([&](auto done) { stream.async_handshake(asio::ssl::stream_base::client, done); });
    return send(stream, request, sink);
  }

 private:
  template <class Start>
  void wait(Start start) {
    start([](beast::error_code error, auto&&...) {
      if (error) throw boost::system::system_error(error);
    });
    context_.restart();
    context_.run();
  }

  template <class Socket>
  Result<void> send(Socket& socket, const HttpRequest& request, const BodySink& sink) {
    beast::flat_buffer buffer;
    buffer.reserve(kReadBytes);
    http::response_parser<Body> parser;
    parser.body_limit(std::numeric_limits<uint64_t>::max());
    wait([&](auto done) { http::async_write(socket, request, done); });
    beast::get_lowest_layer(socket).expires_after(kAnswerDeadline);
    wait([&](auto done) { http::async_read_header(socket, buffer, parser, done); });
    const bool succeeded = http::to_status_class(parser.get().result()) == http::status_class::successful;
    auto& body = parser.get().body();
    while (!parser.is_done() && body.size() <= kMaxXmlBytes) {
      beast::get_lowest_layer(socket).expires_after(kDeadline);
      wait([&](auto done) { http::async_read_some(socket, buffer, parser, done); });
      if (!succeeded) continue;
      CAIRN_TRY_SYNC(sink({static_cast<const char*>(body.data().data()), body.size()}));
      body.clear();
    }
    return succeeded ? Result<void>() : refusal(parser.get());
  }

  asio::io_context context_;
  asio::ssl::context tls_{asio::ssl::context::tls_client};
};

}  // namespace

Result<void> call_endpoint(const Endpoint& endpoint, std::string_view method, const std::string& target,
                           const BodySink& sink) {
  const auto url = boost::urls::parse_uri(endpoint.url);
  if (!url || (url->scheme() != "http" && url->scheme() != "https") || url->encoded_host().empty()) {
    return fail(Errc::invalid_argument, "the endpoint \"{}\" is not a URL such as http://127.0.0.1:9000", endpoint.url);
  }
  const std::string host(url->encoded_host_and_port());
  const HttpRequest request = CAIRN_TRY_SYNC(signed_request(endpoint, method, host, target));
  try {
    return Exchange(endpoint).perform(*url, request, sink);
  } catch (const boost::system::system_error& error) {
    return fail(Errc::disconnected, "cannot reach {}: {}", endpoint.url, error.code().message());
  }
}

}  // namespace cairn::wire
