// One request on its way through the gateway: what has been learnt about it, and how to answer it.
#pragma once

#include "gateway/auth/users.h"
#include "objects/bucket.h"
#include "objects/context.h"
#include "storage/administration.h"
#include "wire/http/connection.h"
#include "wire/s3/payload.h"
#include "wire/s3/uri.h"
#include "wire/s3/xml_writer.h"

namespace cairn::gateway {

struct Options {
  std::string scheme = "http";
  std::string region = "us-east-1";
  std::vector<std::string> domains = {};  // lower case; BUCKET.DOMAIN names a bucket
  std::string metrics_token = {};         // empty: no one may read the metrics
};

// What handlers work with. One for each event loop.
struct Services {
  objects::Context objects;
  Users& users;
  storage::Administration& administration;
  Metrics& metrics;
  const Options& options;
};

// What a handler adds to the error that it returns.
struct ErrorDetails {
  std::optional<wire::Response> headers = {};
  std::vector<std::pair<std::string_view, std::string>> elements = {};
};

struct Call {
  std::optional<std::string_view> header(std::string_view name) const { return request.header(name); }
  std::optional<std::string_view> parameter(std::string_view name) const { return uri.query.find(name); }
  objects::ObjectName object_name() const { return {*bucket, key}; }

  // With the headers that every response has.
  wire::Response response(int status = 200) const;

  Task<Result<void>> reply(wire::Response head) const;
  Task<Result<void>> reply(wire::XmlWriter& xml, wire::Response head) const;
  Task<Result<void>> reply(wire::XmlWriter& xml) const { return reply(xml, response()); }

  Services& services;
  wire::Connection& connection;
  wire::Request request;  // with the headers that a presigned URL carries as parameters
  std::string request_id;

  // Set by addressing.
  wire::Uri uri = {};
  std::string bucket_name = {};
  std::string_view key = {};
  bool is_virtual_hosted = false;

  // Set by authentication.
  std::optional<Identity> user = {};
  std::string_view signed_region = {};
  std::unique_ptr<wire::Payload> payload = {};

  // Set by authorisation.
  std::optional<objects::Bucket> bucket = {};

  ErrorDetails error_details = {};
};

using HandlerFunction = Task<Result<void>> (*)(Call&);

}  // namespace cairn::gateway
