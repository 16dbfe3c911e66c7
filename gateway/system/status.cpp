#include "gateway/system/handlers.h"
#include "gateway/system/json_reply.h"
#include "objects/lost_objects.h"
#include "objects/multipart/uploads.h"

namespace cairn::gateway {
namespace {

using storage::Status;

constexpr size_t kMaxLostObjects = 100'000;

json::object describe(const Status::Drive& drive) {
  return {{"name", drive.name},
          {"id", storage::name_of(drive.id)},
          {"state", drive.state},
          {"capacity_bytes", drive.capacity_bytes},
          {"free_bytes", drive.free_bytes},
          {"stored_bytes", drive.stored_bytes}};
}

json::object describe(const Status::Problem& problem) { return {{"cause", problem.cause}, {"remedy", problem.remedy}}; }

json::object describe(const objects::BlobUser& user) {
  json::object lost{{"bucket", user.bucket}, {"key", user.key}};
  if (user.version) lost["version"] = user.version->to_string();
  if (user.upload) lost["upload"] = to_string(*user.upload);
  return lost;
}

json::object describe(const storage::record::Scrub& scrub) {
  std::string finished;
  append_iso_time(finished, from_unix_ms(scrub.last_finished_ms()));
  return {{"running", scrub.running()},
          {"deep", scrub.deep()},
          {"finished_count", scrub.finished_count()},
          {"last_finished", scrub.finished_count() > 0 ? json::value(finished) : json::value()},
          {"checked_bytes", scrub.checked_bytes()},
          {"findings", json::array(scrub.findings().begin(), scrub.findings().end())}};
}

template <class Item>
json::array describe_each(const std::vector<Item>& items) {
  json::array described;
  for (const Item& item : items) described.push_back(describe(item));
  return described;
}

}  // namespace

Task<Result<void>> report_status(Call& call) {
  const Status status = CAIRN_TRY(co_await call.services.administration.status());
  const auto lost = CAIRN_TRY(co_await objects::users_of(call.services.objects, status.lost_blobs, kMaxLostObjects));
  uint64_t stored_bytes = 0;
  for (const Status::Drive& drive : status.drives) stored_bytes += drive.stored_bytes;
  co_return co_await reply_json(
      call, {{"healthy", status.problems.empty()},
             {"read_only", status.read_only},
             {"code", to_string(status.code)},
             {"capacity_bytes", status.capacity_bytes},
             {"free_bytes", status.free_bytes},
             {"stored_bytes", stored_bytes},
             {"losses_survivable", status.losses_survivable},
             {"metadata_copies", {{"sound", status.metadata_copies}, {"wanted", status.metadata_copies_wanted}}},
             {"drives", describe_each(status.drives)},
             {"repair",
              {{"segments_waiting", status.segments_waiting},
               {"bytes_waiting", status.bytes_waiting},
               {"rebuilt_bytes", status.rebuilt_bytes},
               {"mended_blocks", status.mended_blocks},
               {"moving", status.moving}}},
             {"scrub", describe(status.scrub)},
             {"clean_up_held", status.clean_up_held},
             {"lost_objects", describe_each(lost)},
             {"problems", describe_each(status.problems)}});
}

}  // namespace cairn::gateway
