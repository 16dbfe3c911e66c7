// The requests that find, download and list.
#include "objects/listing.h"
#include "tests/simulation/client.h"
#include "tests/support/transfers.h"

namespace cairn::simulation {

using namespace std::chrono_literals;

Task<> Client::get(Key key) {
  const bool names_version = key.is_versioned && random_.chance(0.4);
  const std::optional<Found> found = co_await find(key, names_version ? recent_version(key) : std::nullopt);
  if (!found || found->object.version->content().size() == 0) co_return;
  const auto [offset, length] = random_range(found->object.version->content().size());
  co_await download(*found, offset, length);
}

Task<> Client::list_objects(Key key) { co_await list(key.is_versioned, Kind::read); }

Task<> Client::list_versions(Key key) { co_await list(key.is_versioned, Kind::list_versions); }

Task<> Client::read_everything() {
  for (const bool is_versioned : {false, true}) {
    for (const auto& [key, version] : co_await list(is_versioned, Kind::list_versions)) {
      const Witness::Known known{witness_.maker_of(version), objects::VersionId::of(version), {}};
      if (version.content().size() == 0) continue;
      if (const auto found = co_await find(key, known)) co_await download(*found, 0, version.content().size());
    }
  }
}

// Nothing for a delete marker.
Task<std::optional<Client::Found>> Client::find(Key key, std::optional<Witness::Known> version) {
  Operation& operation =
      witness_.begin(version ? Operation{Kind::read_version, key, version->made_by} : Operation{Kind::read, key});
  const auto object = co_await find_object(gateway_, name_of(key), version ? std::optional(version->id) : std::nullopt);
  witness_.end(operation, object);
  if (!object) co_return std::nullopt;

  const OperationId made_by = witness_.maker_of(object->version.record);
  if (version || made_by != kSomeDeleteMarker) operation.seen = {made_by};
  if (made_by == kSomeDeleteMarker) co_return std::nullopt;
  co_return Found{*object, made_by};
}

Task<> Client::download(const Found& found, uint64_t offset, uint64_t length) {
  const std::string step = fmt::format("a download of #{}", found.made_by);
  auto reading = co_await objects::read(gateway_, found.object, offset, length);
  if (!reading) co_return witness_.note_failure(step, reading.error(), /*is_read=*/true);

  // Time enough for the object to be deleted or moved.
  if (random_.chance(0.2)) co_await sleep_for(random_.up_to(30ms));
  std::string received;
  received.reserve(length);
  const Result<void> outcome = co_await test::download(reading->reader, std::move(reading->first), received);
  witness_.check_download(found.made_by, offset, length, received, /*is_whole=*/outcome.has_value());
  if (!outcome) witness_.note_failure(step, outcome.error(), /*is_read=*/true);
}

// With Kind::read it lists objects, and otherwise versions. Either way it all fits one page.
Task<Client::Listing> Client::list(bool is_versioned, Kind kind) {
  std::map<std::string_view, Operation*> operations;
  for (const Key key : kKeys) {
    if (key.is_versioned == is_versioned)
      operations[key.name] = &witness_.begin({.kind = kind, .key = key, .remark = "a listing"});
  }
  Listing listing;
  const auto visit = [&](std::string_view name, const Version& version, bool /*is_latest*/) {
    Operation& operation = *operations.at(name);
    operation.seen.push_back(witness_.maker_of(version));
    listing.emplace_back(operation.key, version);
  };
  const objects::Bucket& bucket = name_of({is_versioned, {}}).bucket;
  const objects::ListQuery query;
  const auto end = co_await (kind == Kind::read ? objects::list_objects(gateway_, bucket, query, visit)
                                                : objects::list_versions(gateway_, bucket, query, std::nullopt, visit));
  for (const auto& [name, operation] : operations) witness_.end(*operation, end);
  co_return listing;
}

}  // namespace cairn::simulation
