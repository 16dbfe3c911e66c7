#include "metadata/mirror/recovery.h"

#include <algorithm>
#include <map>

#include "base/async/future.h"
#include "base/log.h"
#include "metadata/records.h"
#include "metadata/tables.h"

namespace cairn::metadata {
namespace {

struct Candidate {
  std::shared_ptr<Copy> copy;
  record::Position position;
  std::vector<std::pair<std::string, Row>> last_batch = {};

  std::pair<uint64_t, uint64_t> length() const { return {position.generation(), position.sequence()}; }
};

// Opening without an error proves nothing: a copy whose log was cut short shows only in its position.
Task<Result<Candidate>> open_candidate(Site& site, uint64_t number, uint64_t least_sequence, OpenMode mode) {
  auto engine = CAIRN_TRY(co_await site.open_copy(number, mode));
  auto position = CAIRN_TRY(co_await load<record::Position>(*engine, make_key(Table::mirror_position)));
  if (position->sequence() < least_sequence) {
    co_return fail(Errc::corrupt, "the copy on {} has lost its latest batches", site.name());
  }
  Candidate candidate{std::make_shared<Copy>(site, number, engine), std::move(position.record)};
  std::vector<std::string> keys(candidate.position.keys().begin(), candidate.position.keys().end());
  keys.push_back(make_key(Table::mirror_position));
  for (const std::string& key : keys) candidate.last_batch.emplace_back(key, CAIRN_TRY(co_await engine->get(key)));
  co_return candidate;
}

// A start that crashed while writing labels can leave two memberships with one generation. At most one of them ever
// took a batch, so the members of both compete by length.
Task<std::vector<Candidate>> open_members(std::span<Site* const> sites, std::span<const record::Membership> labels,
                                          uint64_t generation, OpenMode mode) {
  std::vector<Task<Result<Candidate>>> openings;
  for (Site* site : sites) {
    std::map<uint64_t, uint64_t> least_sequence_by_number;
    for (const record::Membership& label : labels) {
      for (const auto& copy : label.copies()) {
        if (label.generation() != generation || DriveId{copy.drive()} != site->drive()) continue;
        least_sequence_by_number.emplace(copy.number(), label.sequence());
      }
    }
    for (const auto& [number, least] : least_sequence_by_number) {
      openings.push_back(open_candidate(*site, number, least, mode));
    }
  }
  std::vector<Candidate> candidates;
  for (Result<Candidate>& opened : co_await when_all(std::move(openings))) {
    if (opened) {
      candidates.push_back(std::move(*opened));
    } else {
      log::warning("a metadata copy is unusable", {{"cause", opened.error().message}});
    }
  }
  co_return candidates;
}

Task<Result<void>> catch_up(const Candidate& behind, const Candidate& longest, OpenMode mode) {
  if (behind.length() == longest.length()) co_return {};
  const std::pair previous{longest.position.previous_generation(), longest.position.sequence() - 1};
  if (behind.length() != previous || mode == OpenMode::read_only) {
    co_return fail(Errc::corrupt, "the copy on {} is behind the others", behind.copy->site.name());
  }
  std::vector<Change> changes;
  changes.reserve(longest.last_batch.size());
  for (const auto& [key, row] : longest.last_batch) changes.push_back({key, row.revision, row.value});
  CAIRN_TRY(co_await behind.copy->engine->write(changes));
  behind.copy->engine->publish();
  co_return {};
}

}  // namespace

Task<Result<Recovered>> recover(std::span<Site* const> sites, std::span<const record::Membership> labels,
                                OpenMode mode) {
  Recovered recovered;
  for (const auto& label : labels) recovered.generation = std::max(recovered.generation, label.generation());
  if (recovered.generation == 0) co_return recovered;

  const std::vector<Candidate> candidates = co_await open_members(sites, labels, recovered.generation, mode);
  if (candidates.empty()) {
    co_return fail(Errc::unavailable, "no sound copy of the metadata is left; bring back the drives that hold one");
  }
  const Candidate& longest = *std::ranges::max_element(candidates, {}, &Candidate::length);
  recovered.position = longest.position;
  for (const Candidate& candidate : candidates) {
    if (!recovered.copies.empty() && &recovered.copies.back()->site == &candidate.copy->site) continue;
    if (const auto level = co_await catch_up(candidate, longest, mode)) {
      recovered.copies.push_back(candidate.copy);
    } else {
      log::warning("a metadata copy is unusable", {{"cause", level.error().message}});
    }
  }
  co_return recovered;
}

}  // namespace cairn::metadata
