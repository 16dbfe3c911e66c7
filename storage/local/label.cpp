#include "storage/local/label.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/digest/crc.h"
#include "base/file.h"
#include "metadata/records.h"

namespace cairn::storage {
namespace {

// The file is two equal halves, so that one bad sector does not cost a whole drive. Each is the magic, the length and
// the CRC32C of the rest, the format's version, the record, and zeros.
constexpr std::string_view kMagic = "cairn drive\n";
constexpr uint32_t kLabelFormat = 1;
constexpr size_t kMaxLabelBytes = 1_MiB;

// The version and the record.
std::optional<std::string_view> verified(std::string_view half) {
  if (!half.starts_with(kMagic) || half.size() < kMagic.size() + 3 * sizeof(uint32_t)) return std::nullopt;
  half.remove_prefix(kMagic.size());
  const std::string_view covered = half.substr(2 * sizeof(uint32_t), load_big_endian<uint32_t>(half));
  if (covered.size() != load_big_endian<uint32_t>(half) || covered.size() < sizeof kLabelFormat) return std::nullopt;
  if (load_big_endian<uint32_t>(half.substr(sizeof(uint32_t))) != crc32c(0, bytes_of(covered))) return std::nullopt;
  return covered;
}

}  // namespace

Result<record::Label> read_label(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / kLabelFile;
  const std::string file = CAIRN_TRY_SYNC(read_file(path, kMaxLabelBytes));
  std::optional<std::string_view> covered = verified(file);
  if (!covered) covered = verified(std::string_view(file).substr(file.size() / 2));
  if (!covered) return fail(Errc::corrupt, "{} is damaged", path.string());
  if (load_big_endian<uint32_t>(*covered) != kLabelFormat) {
    return fail(Errc::not_implemented, "{} was written by a later release of cairn; use that release", path.string());
  }
  return metadata::parse<record::Label>(covered->substr(sizeof kLabelFormat));
}

Result<void> probe_writing(const std::filesystem::path& folder) {
  const File file = CAIRN_TRY_SYNC(File::open(folder / kProbeFile, O_WRONLY | O_CREAT | O_DSYNC));
  Result<void> written = file.write_at(0, bytes_of(kMagic));
  unlink(file.path().c_str());
  return written;
}

Result<void> write_label(const std::filesystem::path& folder, const record::Label& label) {
  const std::string covered = big_endian(kLabelFormat) + label.SerializeAsString();
  std::string half = std::string(kMagic) + big_endian(static_cast<uint32_t>(covered.size())) +
                     big_endian(crc32c(0, bytes_of(covered))) + covered;
  half.resize(round_up(half.size(), kIoAlignment));
  return replace_file(folder / kLabelFile, half + half);
}

}  // namespace cairn::storage
