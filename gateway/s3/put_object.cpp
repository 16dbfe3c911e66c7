#include "gateway/s3/fields/attributes.h"
#include "gateway/s3/fields/body.h"
#include "gateway/s3/fields/checksums.h"
#include "gateway/s3/fields/common.h"
#include "gateway/s3/handlers.h"

namespace cairn::gateway {

Task<Result<void>> put_object(Call& call) {
  const auto attributes = CAIRN_TRY(attributes_in(call));
  const objects::NewContent content = CAIRN_TRY(co_await receive_body(call));
  const auto version = CAIRN_TRY(co_await objects::put_object(call.services.objects, call.object_name(), content,
                                                              attributes, conditions_in(call)));

  wire::Response response = call.response();
  add_checksum(response.add("ETag", objects::etag_of(version)), version);
  add_new_version_id(response, version);
  co_return co_await call.reply(std::move(response));
}

}  // namespace cairn::gateway
