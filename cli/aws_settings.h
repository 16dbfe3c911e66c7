// Finds the server and the keys as AWS tools do: from the environment, then from the profile's files.
#pragma once

#include "wire/s3/client.h"

namespace cairn::cli {

struct EndpointFlags {
  std::string endpoint_url;
  std::string profile;
};

// With no endpoint set anywhere, it is a server on this machine with the default settings.
Result<wire::Endpoint> find_endpoint(const EndpointFlags& flags);

}  // namespace cairn::cli
