#include "metadata/backup.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/digest/crc.h"
#include "metadata/tables.h"

namespace cairn::metadata {
namespace {

// The file is this line, then frames: a length, a CRC32C and a record.
constexpr std::string_view kMagic = "cairn metadata backup 1\n";
constexpr size_t kMaxFrameBytes = 64_MiB;

}  // namespace

BackupWriter::BackupWriter(Reader& snapshot, StoreId store)
    : cursor_(snapshot, {"", std::string(kEndOfTables)}), store_(store) {}

Task<Result<std::string>> BackupWriter::next() {
  if (ended_) co_return "";
  ended_ = !CAIRN_TRY(co_await cursor_.advance());
  record::BackupFrame frame;
  frame.set_number(frames_++);
  frame.set_store(std::to_underlying(store_));
  frame.set_is_last(ended_);
  for (size_t i = 0; !ended_ && i < cursor_.page.size(); ++i) {
    const Page::View stored = cursor_.page[i];
    auto& row = *frame.add_rows();
    row.set_key(stored.key.data(), stored.key.size());
    row.set_revision(stored.revision);
    row.set_value(stored.value.data(), stored.value.size());
  }
  const std::string record = frame.SerializeAsString();
  co_return std::string(frame.number() == 0 ? kMagic : "") + big_endian(static_cast<uint32_t>(record.size())) +
      big_endian(crc32c(0, bytes_of(record))) + record;
}

Result<BackupReader> BackupReader::open(const std::filesystem::path& path) {
  BackupReader reader(CAIRN_TRY_SYNC(File::open(path, O_RDONLY)));
  if (reader.read(kMagic.size()).value_or("") != kMagic) {
    return fail(Errc::corrupt, "{} is not a backup that this release of cairn can read", path.string());
  }
  return reader;
}

Result<record::BackupFrame> BackupReader::next() {
  const auto damaged = [this] {
    return fail(Errc::corrupt, "{} is damaged near byte {}", file_.path().string(), offset_bytes_);
  };
  const auto length = load_big_endian<uint32_t>(CAIRN_TRY_SYNC(read(sizeof(uint32_t))));
  const auto crc = load_big_endian<uint32_t>(CAIRN_TRY_SYNC(read(sizeof(uint32_t))));
  if (length > kMaxFrameBytes) return damaged();
  const std::string record = CAIRN_TRY_SYNC(read(length));
  if (crc32c(0, bytes_of(record)) != crc) return damaged();
  auto frame = CAIRN_TRY_SYNC(parse<record::BackupFrame>(record));
  if (frame.number() != frames_++) return damaged();
  return frame;
}

Result<std::string> BackupReader::read(size_t bytes) {
  std::string content(bytes, '\0');
  const ssize_t got = pread(file_.descriptor(), content.data(), bytes, static_cast<off_t>(offset_bytes_));
  if (got < 0) return file_.failure(errno, "read");
  if (std::cmp_less(got, bytes)) return fail(Errc::corrupt, "{} is cut short", file_.path().string());
  offset_bytes_ += bytes;
  return content;
}

Result<BackupSummary> verify_backup(const std::filesystem::path& path) {
  BackupReader reader = CAIRN_TRY_SYNC(BackupReader::open(path));
  for (BackupSummary summary;;) {
    const record::BackupFrame frame = CAIRN_TRY_SYNC(reader.next());
    summary = {StoreId{frame.store()}, summary.rows + frame.rows_size()};
    if (frame.is_last()) return summary;
  }
}

}  // namespace cairn::metadata
