// The choice of a request, and the requests that write whole objects.
#include "tests/simulation/client.h"

#include "objects/buckets.h"
#include "storage/blobs/blob_writer.h"
#include "tests/support/transfers.h"

namespace cairn::simulation {
namespace {

using namespace std::chrono_literals;

template <class T>
struct Weighted {
  uint64_t weight;
  T value;
};

template <class T, size_t Count>
T choose(const std::array<Weighted<T>, Count>& choices, test::Random& random) {
  uint64_t total = 0;
  for (const auto& choice : choices) total += choice.weight;
  const Weighted<T>* choice = choices.data();
  for (uint64_t left = random.below(total); left >= choice->weight; ++choice) left -= choice->weight;
  return choice->value;
}

// Each way in which a blob is stored. The large ones take most of a run's time.
constexpr auto kSizes = std::to_array<Weighted<std::pair<uint64_t, uint64_t>>>({
    {3, {0, 0}},
    {22, {1, storage::kMaxTinyBlobBytes}},
    {62, {storage::kMaxTinyBlobBytes + 1, 40_KiB}},
    {10, {40_KiB, 500_KiB}},
    {3, {storage::kMaxPackedBlobBytes - 50_KiB, storage::kMaxPackedBlobBytes + 200_KiB}},
});

}  // namespace

Task<> Client::make_random_request() {
  static constexpr auto kRequests = std::to_array<Weighted<Task<> (Client::*)(Key)>>({
      {28, &Client::put},
      {30, &Client::get},
      {10, &Client::copy},
      {8, &Client::remove},
      {12, &Client::remove_version},
      {3, &Client::list_objects},
      {4, &Client::list_versions},
      {5, &Client::upload_in_parts},
  });
  const auto request = choose(kRequests, random_);
  return (this->*request)(random_.pick(kKeys));
}

Task<> Client::put(Key key) {
  const std::string_view bytes = random_.bytes(random_size());
  const auto content = co_await send(bytes);
  if (!content) co_return witness_.note_failure("an upload", content.error(), /*is_read=*/false);
  const auto signature = witness_.new_signature();
  Operation& operation = begin_put(key, objects::etag_of(content->content), Body(bytes), signature);
  operation.remark = fmt::format("{} bytes", bytes.size());
  end_put(operation, co_await put_object(gateway_, name_of(key), *content, signature, conditions_of(operation)));
}

Task<> Client::copy(Key key) {
  const std::optional<Found> source = co_await find(random_.pick(kKeys), std::nullopt);
  if (!source) co_return;
  const auto signature = witness_.new_signature();
  Operation& operation =
      begin_put(key, objects::etag_of(source->object.version.record), witness_.body_of(source->made_by), signature);
  operation.remark = fmt::format("a copy of #{}", source->made_by);
  end_put(operation, co_await copy_object(gateway_, source->object, name_of(key), signature, std::nullopt,
                                          conditions_of(operation)));
}

Task<> Client::remove(Key key) {
  Operation& operation = witness_.begin({Kind::remove, key});
  const auto deletion = co_await delete_object(gateway_, name_of(key), std::nullopt, std::nullopt);
  witness_.end(operation, deletion);
  if (deletion && key.is_versioned) witness_.learn(operation, *deletion->version);
}

Task<> Client::remove_version(Key key) {
  key.is_versioned = true;
  const std::optional<Witness::Known> version = recent_version(key);
  if (!version) co_return;
  Operation& operation = witness_.begin({Kind::remove_version, key, version->made_by});
  witness_.end(operation, co_await delete_object(gateway_, name_of(key), version->id, std::nullopt));
}

Task<Result<void>> Client::delete_everything() {
  for (const bool is_versioned : {false, true}) {
    for (const auto& [key, version] : co_await list(is_versioned, Kind::list_versions)) {
      CAIRN_TRY(co_await delete_object(gateway_, name_of(key), objects::VersionId::of(version), std::nullopt));
    }
  }
  for (const objects::Bucket& bucket : buckets_) CAIRN_TRY(co_await delete_bucket(gateway_, bucket));
  co_return {};
}

Task<Result<objects::NewContent>> Client::send(std::string_view bytes) {
  test::Sender::Manner manner{.declares_length = random_.chance(0.8)};
  if (random_.chance(0.3)) {
    manner.burst_bytes = 1 + bytes.size() / random_.between(1, 4);
    manner.pause = random_.up_to(random_.chance(0.05) ? 300ms : 2ms);
    if (random_.chance(0.1)) manner.hangs_up_after = random_.between(0, bytes.size());
  }
  test::Sender sender(bytes, manner);
  co_return co_await receive(gateway_, sender, std::nullopt);
}

Operation& Client::begin_put(Key key, std::string etag, Body body, const objects::record::Attributes& signature) {
  Operation put{.kind = Kind::put, .key = key, .etag = std::move(etag), .if_absent = random_.chance(0.15)};
  if (const auto version = recent_version(key); version && !put.if_absent && random_.chance(0.25)) {
    if (!version->etag.empty()) put.if_match = version->etag;
  }
  Operation& operation = witness_.begin(std::move(put), std::move(body));
  witness_.sign(operation, signature);
  return operation;
}

void Client::end_put(Operation& operation, const Result<Version>& answer) {
  witness_.end(operation, answer);
  if (answer) witness_.learn(operation, objects::VersionId::of(*answer));
}

objects::Conditions Client::conditions_of(const Operation& put) {
  objects::Conditions conditions{.if_match = put.if_match};
  if (put.if_absent) conditions.if_none_match = "*";
  return conditions;
}

uint64_t Client::random_size() {
  const auto [least, most] = choose(kSizes, random_);
  return random_.between(least, most);
}

// As offset and length. `size_bytes` is not 0.
std::pair<uint64_t, uint64_t> Client::random_range(uint64_t size_bytes) {
  if (random_.chance(0.5)) return {0, size_bytes};
  const uint64_t offset = random_.below(size_bytes);
  return {offset, random_.between(1, size_bytes - offset)};
}

std::optional<Witness::Known> Client::recent_version(Key key) {
  const std::vector<Witness::Known>& known = witness_.known_versions(key);
  if (known.empty()) return std::nullopt;
  return random_.chance(0.5) ? known.back() : random_.pick(known);
}

}  // namespace cairn::simulation
