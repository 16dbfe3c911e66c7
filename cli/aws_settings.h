// Finds the server and the keys as AWS tools do: from the environment, then from the profile's files.
#pragma once

#include <map>

#include "wire/s3/client.h"

namespace cairn::cli {

// Values by name, in lower case. One that is indented under another is named as in "s3.endpoint_url".
using AwsSection = std::map<std::string, std::string>;

// The sections of a config or credentials file, under names such as "default" and "profile lab". A line that is not
// understood is an error that names it but does not quote it, as it may hold a secret.
Result<std::map<std::string, AwsSection>> parse_aws_file(std::string_view text, std::string_view file_name);

struct EndpointFlags {
  std::string endpoint_url;
  std::string profile;
};

// With no endpoint set anywhere, it is a server on this machine with the default settings.
Result<wire::Endpoint> find_endpoint(const EndpointFlags& flags);

}  // namespace cairn::cli
