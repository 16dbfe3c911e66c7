// Checksums as headers and as XML.
#pragma once

#include "gateway/call.h"
#include "objects/version.h"

namespace cairn::gateway {

// Such as x-amz-checksum-crc32, and ChecksumCRC32.
std::string_view checksum_header(ChecksumAlgorithm algorithm);
std::string_view checksum_element(ChecksumAlgorithm algorithm);

std::string_view checksum_type_name(bool is_composite);

// From Base64.
Result<objects::Checksum> parse_checksum(ChecksumAlgorithm algorithm, std::string_view text);

// The algorithm that the header of that name gives, if it is present.
Result<std::optional<ChecksumAlgorithm>> algorithm_in(const Call& call, std::string_view header);

// Whether x-amz-checksum-type, if present, says COMPOSITE.
Result<std::optional<bool>> composite_in(const Call& call);

// The one x-amz-checksum- header that has a digest, if any. A count of parts after it is dropped.
Result<std::optional<objects::Checksum>> checksum_in(const Call& call);

// A version's checksum, followed by its count of parts if it is composite.
std::string checksum_text(const objects::record::Version& version);

// Each adds the version's checksum and its type.
void add_checksum(wire::Response& response, const objects::record::Version& version);
void add_checksum(wire::XmlWriter& xml, const objects::record::Version& version);

// Adds a part's digest by `algorithm`, if that is given and the digest is known.
void add_part_checksum(wire::XmlWriter& xml, const objects::record::Content& part,
                       std::optional<ChecksumAlgorithm> algorithm);

}  // namespace cairn::gateway
