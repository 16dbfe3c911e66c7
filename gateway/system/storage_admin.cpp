#include "gateway/system/handlers.h"
#include "gateway/system/json_reply.h"
#include "metadata/backup.h"
#include "storage/upkeep/restore_hold.h"

namespace cairn::gateway {

Task<Result<void>> start_scrub(Call& call) {
  const uint64_t count =
      CAIRN_TRY(co_await call.services.administration.start_scrub(call.parameter("deep").has_value()));
  co_return co_await reply_json(call, {{"finished_count_when_done", count}});
}

Task<Result<void>> add_drive(Call& call) {
  const std::string path(call.parameter("name").value_or(""));
  CAIRN_TRY(co_await call.services.administration.add_drive(path));
  co_return co_await reply_json(call, {{"added", path}});
}

Task<Result<void>> drain_drive(Call& call) {
  const std::string name(call.parameter("name").value_or(""));
  const DriveId id = CAIRN_TRY(co_await call.services.administration.drain_drive(name));
  co_return co_await reply_json(call, {{"draining", name}, {"id", storage::name_of(id)}});
}

// The snapshot is read twice. The first time finds its length, and any damage, while an error can still be the answer.
Task<Result<void>> back_up_metadata(Call& call) {
  const auto snapshot = call.services.objects.store.snapshot();
  const StoreId store = call.services.administration.store_id();
  uint64_t total_bytes = 0;
  for (metadata::BackupWriter sizing(*snapshot, store);
       const size_t bytes = CAIRN_TRY(co_await sizing.next()).size();) {
    total_bytes += bytes;
  }
  call.connection.begin_response(
      call.response().add("Content-Type", "application/octet-stream").add("Cache-Control", "no-store"), total_bytes);
  for (metadata::BackupWriter writer(*snapshot, store); total_bytes > 0;) {
    const Slice frame = Slice::of(CAIRN_TRY(co_await writer.next()));
    total_bytes -= CAIRN_TRY(co_await call.connection.send({&frame, 1}));
  }
  co_return {};
}

Task<Result<void>> accept_restored_metadata(Call& call) {
  CAIRN_TRY(co_await metadata::retry_on_conflict([&] { return storage::accept_restore(call.services.objects.store); }));
  co_return co_await reply_json(call, {{"accepted", true}});
}

}  // namespace cairn::gateway
