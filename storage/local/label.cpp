#include "storage/local/label.h"

#include "base/digest/crc.h"
#include "base/file.h"
#include "metadata/records.h"

namespace cairn::storage {
namespace {

// The file is the magic, a CRC32C of the rest, the format's version, and the record.
constexpr std::string_view kMagic = "cairn drive\n";
constexpr uint32_t kLabelFormat = 1;
constexpr size_t kMaxLabelBytes = 1_MiB;

}  // namespace

Result<record::Label> read_label(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / kLabelFile;
  const std::string file = CAIRN_TRY_SYNC(read_file(path, kMaxLabelBytes));
  const auto damaged = [&] { return fail(Errc::corrupt, "{} is damaged", path.string()); };
  if (!file.starts_with(kMagic) || file.size() < kMagic.size() + 2 * sizeof(uint32_t)) return damaged();
  const std::string_view covered = std::string_view(file).substr(kMagic.size() + sizeof(uint32_t));
  if (load_big_endian<uint32_t>(std::string_view(file).substr(kMagic.size())) != crc32c(0, bytes_of(covered))) {
    return damaged();
  }
  if (load_big_endian<uint32_t>(covered) != kLabelFormat) {
    return fail(Errc::not_implemented, "{} was written by a later release of cairn; use that release", path.string());
  }
  return metadata::parse<record::Label>(covered.substr(sizeof kLabelFormat));
}

Result<void> write_label(const std::filesystem::path& folder, const record::Label& label) {
  const std::string covered = big_endian(kLabelFormat) + label.SerializeAsString();
  return replace_file(folder / kLabelFile, std::string(kMagic) + big_endian(crc32c(0, bytes_of(covered))) + covered);
}

}  // namespace cairn::storage
