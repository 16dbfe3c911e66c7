// Multipart uploads: parts that are sent, copied, sent again and left out, in uploads that end in every way.
#include "base/digest/md5.h"
#include "tests/simulation/client.h"

namespace cairn::simulation {
namespace {

Task<Result<objects::Upload>> start_upload(objects::Context& gateway, objects::ObjectName name,
                                           objects::record::Attributes signature) {
  objects::record::Upload upload;
  *upload.mutable_attributes() = std::move(signature);
  const objects::UploadId id = CAIRN_TRY(co_await create_upload(gateway, name, std::move(upload)));
  co_return co_await objects::Upload::find(gateway, name, id);
}

}  // namespace

Task<> Client::upload_in_parts(Key key) {
  const auto upload = co_await start_upload(gateway_, name_of(key), witness_.new_signature());
  if (!upload) co_return witness_.note_failure("starting an upload", upload.error(), /*is_read=*/false);

  std::array<std::optional<Part>, 2> parts;
  for (uint64_t attempts = random_.between(2, 4), i = 0; i < attempts; ++i) {
    const uint32_t number = i % 2 + 1;
    std::optional<Part> part = co_await (random_.chance(0.3) ? copy_part(*upload, number) : put_part(*upload, number));
    if (part) parts[number - 1] = std::move(part);
  }

  if (parts[0] && random_.chance(0.8)) {
    std::vector chosen{*parts[0]};
    if (parts[1] && parts[0]->body.size() >= objects::kMinPartBytes) chosen.push_back(*parts[1]);
    co_await complete(key, *upload, std::move(chosen));
  } else if (random_.chance(0.5)) {
    const Result<void> aborted = co_await abort_upload(gateway_, upload->name, upload->id);
    if (!aborted) witness_.note_failure("an abort", aborted.error(), /*is_read=*/false);
  }
}

Task<std::optional<Client::Part>> Client::put_part(const objects::Upload& upload, uint32_t number) {
  const bool can_be_followed = number == 1 && random_.chance(0.08);
  const std::string_view bytes = random_.bytes(can_be_followed ? objects::kMinPartBytes + 1 : random_size());
  co_return co_await commit_part(upload, number, co_await send(bytes), Body(bytes));
}

Task<std::optional<Client::Part>> Client::copy_part(const objects::Upload& upload, uint32_t number) {
  const std::optional<Found> source = co_await find(random_.pick(kKeys), std::nullopt);
  if (!source || source->object.version->content().size() == 0) co_return std::nullopt;
  const auto [offset, length] = random_range(source->object.version->content().size());
  auto content = co_await excerpt(gateway_, source->object, offset, length, std::nullopt);
  co_return co_await commit_part(upload, number, std::move(content),
                                 witness_.body_of(source->made_by).part(offset, length));
}

Task<std::optional<Client::Part>> Client::commit_part(const objects::Upload& upload, uint32_t number,
                                                      Result<objects::NewContent> content, Body body) {
  const auto part =
      content ? co_await try_put_part(gateway_, upload, number, *content) : std::unexpected(content.error());
  if (part) co_return Part{part->content(), std::move(body)};
  witness_.note_failure("a part", part.error(), /*is_read=*/false);
  co_return std::nullopt;
}

Task<> Client::complete(Key key, const objects::Upload& upload, std::vector<Part> parts) {
  objects::Completion completion;
  Body body;
  std::string md5s;
  for (const Part& part : parts) {
    completion.parts.push_back({static_cast<uint32_t>(completion.parts.size() + 1), objects::etag_of(part.content)});
    body.append(part.body);
    md5s += part.content.md5();
  }
  objects::record::Content whole;
  whole.set_md5(md5(bytes_of(md5s)));

  Operation& operation = begin_put(key, objects::etag_of(whole, parts.size()), body, upload.stored->attributes());
  operation.remark = fmt::format("{} bytes in {} parts", body.size(), parts.size());
  end_put(operation, co_await complete_upload(gateway_, upload.name, upload.id, completion, conditions_of(operation)));
}

}  // namespace cairn::simulation
