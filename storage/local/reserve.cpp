#include "storage/local/reserve.h"

#include <fcntl.h>

#include "base/file.h"
#include "storage/local/label.h"

namespace cairn::storage {
namespace {

constexpr uint64_t kBallastBytes = 32_MiB;

}  // namespace

void tend_ballast(const std::filesystem::path& drive) {
  const std::filesystem::path path = drive / kBallastFile;
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(drive, error);
  if (error) return;
  if (space.available < kBallastBytes) {
    std::filesystem::remove(path, error);
  } else if (space.available > reserve_bytes(space.capacity) &&
             std::filesystem::file_size(path, error) != kBallastBytes) {
    if (const auto file = File::open(path, O_WRONLY | O_CREAT)) fallocate(file->descriptor(), 0, 0, kBallastBytes);
  }
}

}  // namespace cairn::storage
