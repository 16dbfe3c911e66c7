#include "base/log.h"
#include "gateway/system/handlers.h"
#include "gateway/system/json_reply.h"

namespace cairn::gateway {

Task<Result<void>> add_user(Call& call) {
  const std::string_view name = call.parameter("name").value_or("");
  const KeyPair keys = CAIRN_TRY(co_await call.services.users.add(name));
  log::info("a user was added", {{"name", name}});
  co_return co_await reply_json(call,
                                {{"name", name}, {"access_key", keys.access_key}, {"secret_key", keys.secret_key}});
}

Task<Result<void>> list_users(Call& call) {
  json::array users;
  for (const Users::Listed& user : CAIRN_TRY(co_await call.services.users.list())) {
    users.push_back(json::object{{"name", user.name}, {"access_key", user.access_key}});
  }
  co_return co_await reply_json(call, {{"users", std::move(users)}});
}

Task<Result<void>> remove_user(Call& call) {
  const std::string_view name = call.parameter("name").value_or("");
  CAIRN_TRY(co_await call.services.users.remove(name));
  log::info("a user was removed", {{"name", name}});
  co_return co_await reply_json(call, {{"removed", name}});
}

}  // namespace cairn::gateway
