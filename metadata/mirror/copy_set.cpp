#include "metadata/mirror/copy_set.h"

#include <algorithm>

#include "base/async/future.h"
#include "base/log.h"
#include "metadata/records.h"
#include "metadata/tables.h"

namespace cairn::metadata {
namespace {

constexpr size_t kRefillPageRows = 4096;

// A drive that has spoilt this many copies gets no more until the next start.
constexpr int kMaxFailuresPerSite = 3;

bool is_failed(const std::shared_ptr<Copy>& copy) { return copy->failed; }

}  // namespace

CopySet::CopySet(std::span<Site* const> sites, MirrorShape shape, Recovered recovered)
    : shape_(shape),
      generation_(recovered.generation),
      position_(std::move(recovered.position)),
      members_(std::move(recovered.copies)) {
  for (Site* site : sites) places_.push_back({site});
}

template <class Read>
std::invoke_result_t<Read, Engine&> CopySet::read_any(Read read) {
  while (true) {
    const std::shared_ptr<Copy> copy = first_sound();
    auto outcome = co_await read(*copy->engine);
    if (outcome || !give_up_on(*copy, outcome.error())) co_return outcome;
  }
}

Task<Result<Row>> CopySet::get(std::string_view key) {
  return read_any([key](Engine& engine) { return engine.get(key); });
}

Task<Result<std::vector<Page>>> CopySet::scan_together(std::span<const Range> ranges, size_t limit) {
  return read_any([=](Engine& engine) { return engine.scan_together(ranges, limit); });
}

Task<Result<void>> CopySet::create_copies() {
  for (const Place& place : std::span(places_).first(shape_.copies())) {
    auto engine = CAIRN_TRY(co_await place.site->open_copy(generation_, OpenMode::create));
    members_.push_back(std::make_shared<Copy>(*place.site, generation_, std::move(engine)));
  }
  co_return {};
}

Task<Result<void>> CopySet::fill(std::span<const Change> changes) {
  std::vector<Task<Result<void>>> writes;
  for (const auto& copy : members()) writes.push_back(copy->engine->write(changes));
  return all_succeed(std::move(writes));
}

Task<Result<void>> CopySet::rearrange(const MirrorLayout& layout) {
  shape_ = layout.shape;
  places_.clear();
  for (Site* site : layout.sites)
    places_.push_back({.site = site, .draining = std::ranges::count(layout.draining, site) > 0});
  if (refill_ && !may_stay(*refill_->copy)) refill_.reset();
  // The files of a copy on an emptied drive are still open. If it is the last, it serves until another is made from it.
  for (const auto& copy : members()) {
    copy->orphaned = copy->orphaned || std::ranges::count(layout.sites, &copy->site) == 0;
    if (copy->orphaned) give_up_on(*copy, {Errc::io, "its drive has gone"});
  }
  if (places_.size() < shape_.labels_to_write()) co_return too_few_labels();
  co_return co_await begin_generation();
}

std::unexpected<Error> CopySet::too_few_labels() const {
  return fail(Errc::unavailable, "only {} drives can be written, and the metadata needs {}", places_.size(),
              shape_.labels_to_write());
}

std::shared_ptr<Reader> CopySet::snapshot() const {
  struct Held {
    std::shared_ptr<Copy> copy;
    std::shared_ptr<Reader> reader = copy->engine->snapshot();
  };
  const auto held = std::make_shared<Held>(first_sound());
  return {held, held->reader.get()};
}

Task<Result<void>> CopySet::verify(Pause pause) {
  for (const auto& copy : members()) {
    if (const Result<void> files = co_await copy->engine->verify_files(); !files) {
      if (!give_up_on(*copy, files.error())) co_return fail(Errc::corrupt, "{}", files.error().message);
      continue;
    }
    Cursor cursor(*copy->engine, {"", std::string(kEndOfTables)}, kRefillPageRows);
    for (Result<bool> more = true; more.value_or(false);) {
      const Instant began = now();
      more = co_await cursor.advance();
      if (!more && !give_up_on(*copy, more.error())) co_return fail(Errc::corrupt, "{}", more.error().message);
      CAIRN_TRY(co_await pause(began));
    }
  }
  co_return {};
}

Task<Result<void>> CopySet::begin_generation() {
  record::Membership membership;
  membership.set_generation(++generation_);
  membership.set_sequence(position_.sequence());
  Copies staying;
  for (const auto& copy : members()) {
    if (copy->failed) {
      count_failure(copy->site);
      continue;
    }
    staying.push_back(copy);
    auto& member = *membership.add_copies();
    member.set_drive(std::to_underlying(copy->site.drive()));
    member.set_number(copy->number);
  }

  std::vector<Task<Result<void>>> writes;
  writes.reserve(places_.size());
  for (const Place& place : places_) writes.push_back(place.site->write_label(membership));
  const auto written = co_await when_all(std::move(writes));
  for (size_t i = places_.size(); i-- > 0;) {
    if (written[i]) continue;
    log::error("a drive's label cannot be written", {{"cause", written[i].error().message}});
    places_.erase(places_.begin() + static_cast<ptrdiff_t>(i));
  }
  if (places_.size() < shape_.labels_to_write()) co_return too_few_labels();
  {
    const std::scoped_lock lock(mutex_);
    members_.swap(staying);
  }
  co_await remove_stale_copies();
  co_return {};
}

Task<Result<void>> CopySet::write(std::span<const Change> changes) {
  record::Position position;
  position.set_generation(generation_);
  position.set_sequence(position_.sequence() + 1);
  position.set_previous_generation(position_.generation());
  for (const Change& change : changes) position.add_keys(change.key.data(), change.key.size());
  const std::string key = make_key(Table::mirror_position);
  const std::string value = position.SerializeAsString();
  std::vector<Change> numbered(changes.begin(), changes.end());
  numbered.push_back({key, position.sequence(), value});

  Copies targets = members();
  if (refill_) targets.push_back(refill_->copy);
  std::erase_if(targets, is_failed);
  std::vector<Task<Result<void>>> writes;
  writes.reserve(targets.size());
  for (const auto& copy : targets) {
    writes.push_back(copy->engine->write(refill_ && copy == refill_->copy ? changes : numbered));
  }
  const auto written = co_await when_all(std::move(writes));
  for (size_t i = 0; i < targets.size(); ++i) {
    if (!written[i] && !give_up_on(*targets[i], written[i].error())) co_return written[i];
  }
  position_ = std::move(position);
  if (has_failed_member()) CAIRN_TRY(co_await begin_generation());
  co_return {};
}

void CopySet::publish() {
  // Readers move from the first copy towards the last, and must not go back in time when they do.
  const Copies copies = members();
  for (size_t i = copies.size(); i-- > 0;) copies[i]->engine->publish();
}

bool CopySet::needs_mending() const {
  return refill_ || has_failed_member() || surplus_copy() != nullptr || wants_new_copy();
}

bool CopySet::may_stay(const Copy& copy) const {
  const auto place = std::ranges::find(places_, &copy.site, &Place::site);
  return !copy.failed && !copy.orphaned && place != places_.end() && !place->draining;
}

size_t CopySet::staying_copies() const {
  return std::ranges::count_if(members(), [this](const auto& copy) { return may_stay(*copy); });
}

bool CopySet::wants_new_copy() const { return staying_copies() < shape_.copies() && site_for_new_copy() != nullptr; }

// A copy on a draining drive leaves only when the set is full without it.
Copy* CopySet::surplus_copy() const {
  for (const auto& copy : members()) {
    if (!may_stay(*copy) && staying_copies() >= (copy->orphaned ? 1 : shape_.copies())) return copy.get();
  }
  return nullptr;
}

Task<Result<void>> CopySet::mend() {
  if (Copy* surplus = surplus_copy()) retire(*surplus);
  if (has_failed_member()) co_return co_await begin_generation();
  if (!refill_) {
    co_await start_copy();
    co_return {};
  }

  const Result<bool> complete = co_await copy_next_page();
  if (complete && !*complete) co_return {};
  const std::shared_ptr<Copy> copy = std::exchange(refill_, std::nullopt)->copy;
  if (!complete) {
    log::error("a metadata copy cannot be refilled",
               {{"drive", copy->site.name()}, {"cause", complete.error().message}});
    count_failure(copy->site);
    co_return {};
  }
  copy->engine->publish();
  {
    const std::scoped_lock lock(mutex_);
    members_.push_back(copy);
  }
  CAIRN_TRY(co_await begin_generation());
  log::info("a metadata copy is refilled", {{"drive", copy->site.name()}, {"copies", sound_copies()}});
  co_return {};
}

Task<> CopySet::start_copy() {
  Site* site = site_for_new_copy();
  if (site == nullptr) co_return;
  if (auto engine = co_await site->open_copy(generation_, OpenMode::create)) {
    refill_ = Refill{std::make_shared<Copy>(*site, generation_, std::move(*engine))};
  } else {
    log::error("a metadata copy cannot be made", {{"cause", engine.error().message}});
    count_failure(*site);
  }
}

Task<Result<bool>> CopySet::copy_next_page() {
  if (refill_->copy->failed) co_return fail(Errc::io, "it could not take a batch");
  const Page page = CAIRN_TRY(co_await scan({refill_->next_key, std::string(kEndOfTables)}, kRefillPageRows));
  const std::string key = make_key(Table::mirror_position);
  const std::string value = position_.SerializeAsString();
  std::vector<Change> changes;
  changes.reserve(page.size() + 1);
  for (size_t i = 0; i < page.size(); ++i) {
    if (page[i].key != key) changes.push_back({page[i].key, page[i].revision, page[i].value});
  }
  if (!page.more) changes.push_back({key, position_.sequence(), value});
  CAIRN_TRY(co_await refill_->copy->engine->write(changes));
  if (page.more) refill_->next_key = key_after(page.back().key);
  co_return !page.more;
}

// A copy that was given up may still hold what the others lose, so it stays until the set is full again.
Task<> CopySet::remove_stale_copies() {
  const Copies copies = members();
  if (copies.size() < shape_.copies() || refill_) co_return;
  for (const Place& place : places_) {
    std::optional<uint64_t> keep;
    for (const auto& copy : copies) {
      if (&copy->site == place.site) keep = copy->number;
    }
    if (const auto removed = co_await place.site->remove_copies_except(keep); !removed) {
      log::warning("an old metadata copy cannot be removed", {{"cause", removed.error().message}});
    }
  }
}

Copies CopySet::members() const {
  const std::scoped_lock lock(mutex_);
  return members_;
}

std::shared_ptr<Copy> CopySet::first_sound() const {
  const std::scoped_lock lock(mutex_);
  return *std::ranges::find_if_not(members_, is_failed);
}

size_t CopySet::sound_copies() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count_if(members_, [](const auto& copy) { return !copy->failed && !copy->orphaned; });
}

bool CopySet::has_copy_on(DriveId drive) const {
  return std::ranges::any_of(members(), [&](const auto& copy) { return copy->site.drive() == drive; });
}

bool CopySet::has_failed_member() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(members_, is_failed);
}

// The last sound member is never given up: most of what it holds may still be readable.
bool CopySet::retire(Copy& copy) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::none_of(members_, [&](const auto& other) { return other.get() != &copy && !other->failed; })) {
    return false;
  }
  copy.failed = true;
  return true;
}

bool CopySet::give_up_on(Copy& copy, const Error& cause) {
  const bool is_news = !copy.failed;
  if (!retire(copy)) return false;
  if (is_news) log::error("a metadata copy failed", {{"drive", copy.site.name()}, {"cause", cause.message}});
  return true;
}

Site* CopySet::site_for_new_copy() const {
  const Copies copies = members();
  const Place* best = nullptr;
  for (const Place& place : places_) {
    const bool taken = std::ranges::any_of(copies, [&](const auto& copy) { return &copy->site == place.site; });
    if (!taken && !place.draining && place.failures < (best != nullptr ? best->failures : kMaxFailuresPerSite))
      best = &place;
  }
  return best != nullptr ? best->site : nullptr;
}

void CopySet::count_failure(const Site& site) {
  for (Place& place : places_) place.failures += place.site == &site ? 1 : 0;
}

}  // namespace cairn::metadata
