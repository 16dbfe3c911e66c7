#include "storage/local/local_drive.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/buffer.h"
#include "base/text.h"
#include "storage/local/label.h"
#include "storage/local/reserve.h"

namespace cairn::storage {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kShardFolders = 64;

// Beside a ring, the threads only open and remove files.
constexpr size_t kThreadsBesideRing = 2;
constexpr size_t kThreadsWithoutRing = 16;

// How long a drive that failed a write takes no new segments. It must then pass a probe.
constexpr int kRefreshesInDoubt = 30;

// More than can be written between two refreshes: with this much to spare, the last figure is good enough.
constexpr uint64_t kAmpleBytes = 16_GiB;

}  // namespace

LocalDrive::LocalDrive(DriveId id, fs::path folder, Options options, Metrics& metrics)
    : id_(id),
      folder_(std::move(folder)),
      options_(options),
      files_(options.max_open_files),
      read_bytes_(metrics.counter("cairn_drive_read_bytes_total", "Bytes read from shards", {{"drive", folder_}})),
      written_bytes_(
          metrics.counter("cairn_drive_written_bytes_total", "Bytes written to shards", {{"drive", folder_}})),
      errors_(metrics.counter("cairn_drive_errors_total", "Calls on shards that failed", {{"drive", folder_}})),
      free_bytes_gauge_(metrics.gauge("cairn_drive_free_bytes", "Free space on the file system", {{"drive", folder_}})),
      threads_(options.io_method == IoMethod::io_uring ? kThreadsBesideRing : kThreadsWithoutRing) {}

Task<Result<void>> LocalDrive::refresh() {
  const bool doubt_ends = refreshes_in_doubt_ == 1;
  const Result<void> sound = co_await threads_.run([&]() -> Result<void> {
    CAIRN_TRY_SYNC(measure());
    if (options_.read_only) return {};
    tend_ballast(folder_);
    return doubt_ends ? probe_writing(folder_) : Result<void>();
  });
  if (refreshes_in_doubt_ > 0 && (sound || failed_with(sound, Errc::no_space))) --refreshes_in_doubt_;
  co_return noted(sound, /*is_write=*/true);
}

void LocalDrive::set_attached(bool attached) {
  if (attached_.exchange(attached) == attached) return;
  refreshes_in_doubt_ = 0;
  files_.clear();
}

Task<Result<void>> LocalDrive::check_room(uint64_t bytes, bool use_reserve) {
  if (free_bytes_ > bytes + kAmpleBytes) co_return {};
  co_return co_await threads_.run([&] { return check_room_now(bytes, use_reserve); });
}

Task<Result<std::vector<ShardId>>> LocalDrive::list() {
  return threads_.run([this] { return list_now(); });
}

placement::DriveLoad LocalDrive::load() const {
  return {.usable = attached_ && refreshes_in_doubt_ == 0, .free_bytes = free_bytes_, .queue_depth = queue_depth_};
}

Task<Result<void>> LocalDrive::create(ShardId shard, Plan plan) {
  co_return noted(co_await threads_.run([&] { return create_now(shard, plan); }), /*is_write=*/true);
}

Task<Result<void>> LocalDrive::write(ShardId shard, uint64_t offset_bytes, ConstBytes blocks, Flush flush) {
  written_bytes_.Increment(static_cast<double>(blocks.size()));
  return perform(shard, {.kind = flush == Flush::now ? FileCall::Kind::write_and_flush : FileCall::Kind::write,
                         .offset_bytes = offset_bytes,
                         .data = const_cast<uint8_t*>(blocks.data()),
                         .bytes = static_cast<uint32_t>(blocks.size())});
}

Task<Result<uint64_t>> LocalDrive::prepare(ShardId shard, uint64_t offset_bytes) {
  CAIRN_TRY(co_await write(shard, offset_bytes, zeros_to_write_ahead(), Flush::later));
  co_return offset_bytes + zeros_to_write_ahead().size();
}

Task<Result<void>> LocalDrive::flush(ShardId shard) { return perform(shard, {.kind = FileCall::Kind::flush}); }

Task<Result<void>> LocalDrive::read(ShardId shard, uint64_t offset_bytes, MutableBytes blocks) {
  read_bytes_.Increment(static_cast<double>(blocks.size()));
  return perform(shard, {.kind = FileCall::Kind::read,
                         .offset_bytes = offset_bytes,
                         .data = blocks.data(),
                         .bytes = static_cast<uint32_t>(blocks.size())});
}

Task<Result<uint64_t>> LocalDrive::size_bytes(ShardId shard) {
  return threads_.run([this, shard]() -> Result<uint64_t> {
    std::error_code error;
    const uint64_t bytes = fs::file_size(path_of(shard), error);
    if (error) return fail_with_errno(error.value(), "cannot find " + path_of(shard).string());
    return bytes;
  });
}

Task<Result<void>> LocalDrive::remove(ShardId shard) {
  return threads_.run([this, shard] { return remove_now(shard); });
}

fs::path LocalDrive::path_of(ShardId shard) const {
  const uint64_t segment = std::to_underlying(shard.segment);
  return folder_ /
         fmt::format("{}/{:02x}/{:x}.{}", kShardsFolder, mix_bits(segment) % kShardFolders, segment, shard.index);
}

Task<Result<void>> LocalDrive::perform(ShardId shard, FileCall call) {
  const bool is_write = call.kind != FileCall::Kind::read;
  CAIRN_TRY(check_access(is_write));
  SharedFile file = files_.find(shard);
  if (!file) {
    auto opened = co_await threads_.run([&] { return open_now(shard, 0); });
    if (!opened) co_return noted(std::unexpected(opened.error()), is_write);
    file = std::move(*opened);
  }
  call.descriptor = file->descriptor();
  do {
    ++queue_depth_;
    const int done =
        co_await (options_.io_method == IoMethod::io_uring ? call_through_ring(call) : call_on_threads(call, threads_));
    --queue_depth_;
    if (done < 0) co_return noted(file->failure(-done, is_write ? "write" : "read"), is_write);
    if (done == 0 && call.bytes > 0)
      co_return noted(fail(Errc::corrupt, "{} is too short", file->path().string()), is_write);
    call.offset_bytes += done;
    call.data = static_cast<uint8_t*>(call.data) + done;
    call.bytes -= done;
  } while (call.bytes > 0);
  co_return {};
}

Result<void> LocalDrive::check_access(bool is_write) const {
  if (!attached_) return fail(Errc::io, "{} has gone", name());
  if (is_write && options_.read_only) return fail(Errc::unavailable, "{} is read-only", name());
  return {};
}

Result<void> LocalDrive::noted(Result<void> outcome, bool is_write) {
  if (outcome) return outcome;
  errors_.Increment();
  if (is_write && outcome.error().code != Errc::no_space) refreshes_in_doubt_ = kRefreshesInDoubt;
  if (error_throttle_.allows()) log::warning("a drive failed a call", {{"cause", outcome.error().message}});
  // Upper layers take `absent` for a deleted object, and a missing file is no evidence of that.
  if (outcome.error().code == Errc::absent) outcome.error().code = Errc::io;
  return outcome;
}

// Open files outlive an emptied or unmounted folder, and writes to them would seem to succeed.
Result<void> LocalDrive::measure() {
  std::error_code error;
  const fs::space_info space = fs::space(folder_ / kLabelFile, error);
  if (error) return fail_with_errno(error.value(), fmt::format("cannot find the label of {}", name()));
  capacity_bytes_ = space.capacity;
  free_bytes_ = space.available;
  free_bytes_gauge_.Set(static_cast<double>(space.available));
  return {};
}

Result<void> LocalDrive::check_room_now(uint64_t bytes, bool use_reserve) {
  CAIRN_TRY_SYNC(measure());
  if (free_bytes_ >= bytes + reserve_bytes(capacity_bytes_) / (use_reserve ? 2 : 1)) return {};
  return fail(Errc::no_space, "{} is full; delete objects or add drives", name());
}

Result<std::vector<ShardId>> LocalDrive::list_now() const {
  CAIRN_TRY_SYNC(check_access(/*is_write=*/false));
  std::vector<ShardId> shards;
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder_ / kShardsFolder, error); !error && file != end(file);
       file.increment(error)) {
    const std::string file_name = file->path().filename();
    std::string_view rest = file_name;
    const auto segment = parse_number<uint64_t>(take_until(rest, '.'), 16);
    const auto index = parse_number<uint8_t>(rest);
    if (segment && index) shards.push_back({SegmentId{*segment}, *index});
  }
  if (error) return fail_with_errno(error.value(), "cannot list the shards of " + name());
  return shards;
}

Result<void> LocalDrive::create_now(ShardId shard, Plan plan) {
  CAIRN_TRY_SYNC(check_access(/*is_write=*/true));
  CAIRN_TRY_SYNC(check_room_now(plan.expected_bytes, plan.use_reserve));
  const fs::path folder = path_of(shard).parent_path();
  if (const std::scoped_lock lock(names_mutex_);
      !durable_folders_.contains(folder) || access(folder.c_str(), F_OK) != 0) {
    CAIRN_TRY_SYNC(ensure_folder(folder));
    durable_folders_.insert(folder);
  }
  files_.remove(shard);  // it may be open still, though someone has removed it
  const SharedFile file = CAIRN_TRY_SYNC(open_now(shard, O_CREAT));
  if (plan.allocate && plan.expected_bytes > 0 &&
      fallocate(file->descriptor(), 0, 0, static_cast<off_t>(plan.expected_bytes)) != 0 && errno != EOPNOTSUPP) {
    return file->failure(errno, "allocate");
  }
  return sync_folder(folder);
}

Result<LocalDrive::SharedFile> LocalDrive::open_now(ShardId shard, int flags) {
  const std::scoped_lock lock(names_mutex_);
  flags |= O_DIRECT | (options_.read_only ? O_RDONLY : O_RDWR);
  auto file = std::make_shared<const File>(CAIRN_TRY_SYNC(File::open(path_of(shard), flags)));
  files_.add(shard, file);
  return file;
}

Result<void> LocalDrive::remove_now(ShardId shard) {
  CAIRN_TRY_SYNC(check_access(/*is_write=*/true));
  const fs::path path = path_of(shard);
  // Freeing a large file is slow, and happens when its last descriptor closes: after the lock is released.
  const Result<File> held = File::open(path, O_RDONLY);
  if (failed_with(held, Errc::absent)) {
    files_.remove(shard);
    CAIRN_TRY_SYNC(measure());  // on a drive that is not mounted, the shard may still be there
    // An earlier run may have been killed between removing it and syncing.
    const Result<void> synced = sync_folder(path.parent_path());
    return failed_with(synced, Errc::absent) ? Result<void>() : synced;
  }
  {
    const std::scoped_lock lock(names_mutex_);
    files_.remove(shard);
    if (unlink(path.c_str()) != 0) return fail_with_errno(errno, "cannot remove " + path.string());
  }
  return sync_folder(path.parent_path());
}

}  // namespace cairn::storage
