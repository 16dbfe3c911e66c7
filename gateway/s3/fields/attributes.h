// An object's headers, user metadata and tags, to and from HTTP.
#pragma once

#include "gateway/call.h"
#include "objects/limits.h"

namespace cairn::gateway {

// Within S3's limits, or an error.
Result<objects::record::Attributes> attributes_in(const Call& call);

// With what the call's response- parameters put in their place. `validators_only` is for a 304.
void add_attributes(wire::Response& response, const objects::record::Attributes& attributes, const Call& call,
                    bool validators_only);

void add_pair(objects::Pairs& pairs, std::string_view name, std::string_view value);
void sort_by_name(objects::Pairs& pairs);

}  // namespace cairn::gateway
