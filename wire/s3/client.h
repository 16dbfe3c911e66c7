// Sends signed requests to an S3 endpoint, for commands. Calls block, and each has a deadline.
#pragma once

#include <functional>
#include <string>

#include "base/result.h"

namespace cairn::wire {

struct Endpoint {
  std::string url;
  std::string access_key;
  std::string secret_key;
  std::string region = "us-east-1";
  std::string ca_bundle = {};  // empty: the system's authorities
};

using BodySink = std::function<Result<void>(std::string_view bytes)>;

// Gives `sink` the body of a successful response as it arrives. An S3 error becomes one with the server's message.
Result<void> call_endpoint(const Endpoint& endpoint, std::string_view method, const std::string& target,
                           const BodySink& sink);

}  // namespace cairn::wire
