// The parsers of what cairn wrote itself, and gets back from a drive or a client.

#include "base/digest/crc.h"
#include "base/text.h"
#include "objects/multipart/uploads.h"
#include "storage/local/label.h"
#include "tests/fuzz/targets.h"

namespace cairn::fuzz {
namespace {

Result<storage::record::Label> read_as_label(std::string_view content) {
  return storage::read_label(scratch_file(storage::kLabelFile, content).parent_path());
}

}  // namespace

// The input is a record. With a sound checksum it is read as it is, and after any damage it is not read at all.
void label(std::string_view input) {
  const std::string covered = big_endian<uint32_t>(1).append(input);
  const uint32_t crc = crc32c(0, bytes_of(covered));
  std::string file = "cairn drive\n" + big_endian<uint32_t>(covered.size()) + big_endian(crc) + covered;
  const auto read = read_as_label(file);
  const auto parsed = metadata::parse<storage::record::Label>(input);
  CAIRN_CHECK(parsed ? read && read->SerializeAsString() == parsed->SerializeAsString()
                     : failed_with(read, Errc::corrupt));

  const size_t at = mix_bits(crc) % file.size();
  CAIRN_CHECK(failed_with(read_as_label(file.substr(0, at)), Errc::corrupt));
  file[at] = static_cast<char>(file[at] ^ (1 + crc % 255));
  CAIRN_CHECK(failed_with(read_as_label(file), Errc::corrupt));
}

// Apart from letter case, an id has one spelling.
void version_id(std::string_view input) {
  if (const auto version = objects::VersionId::parse(input)) {
    CAIRN_CHECK(version->to_string() == to_lower(input) && version->is_null() == (input == "null"));
  }
  if (const auto upload = objects::parse_upload_id(input)) CAIRN_CHECK(to_string(*upload) == to_lower(input));
}

}  // namespace cairn::fuzz
