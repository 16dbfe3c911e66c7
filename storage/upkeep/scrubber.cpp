#include "storage/upkeep/scrubber.h"

#include "base/async/future.h"
#include "base/log.h"
#include "storage/upkeep/cross_check.h"

namespace cairn::storage {
namespace {

constexpr size_t kChecksAtOnce = 4;
constexpr int kMaxFindings = 100;
constexpr std::chrono::seconds kSaveInterval{2};
constexpr std::chrono::milliseconds kWaitForOtherJob{200};

std::string scrub_key() { return make_key(metadata::Table::scrub); }

void add_finding(record::Scrub& state, std::string finding) {
  log::warning("a scrub found a fault", {{"finding", finding}});
  if (state.findings_size() < kMaxFindings) state.add_findings(std::move(finding));
}

void begin_anew(record::Scrub& state, bool deep) {
  state.set_running(true);
  state.set_deep(deep);
  state.clear_next_segment();
  state.clear_checked_bytes();
  state.clear_findings();
}

}  // namespace

Scrubber::Scrubber(Blobs& blobs, Healer& healer, Pacer& pacer, Duration interval, VerifyMetadata verify_metadata)
    : store_(blobs.shared.store),
      segments_(blobs.shared.segments),
      healer_(healer),
      pacer_(pacer),
      interval_(interval),
      verify_metadata_(std::move(verify_metadata)) {}

Task<Result<void>> Scrubber::run_pass() {
  State state = CAIRN_TRY(co_await metadata::load<record::Scrub>(store_, scrub_key()));
  if (!state.exists()) {
    state->set_last_finished_ms(to_unix_ms(wall_time()));
    co_return co_await save(state);
  }
  if (!state->running()) {
    if (wall_time() - from_unix_ms(state->last_finished_ms()) < interval_) co_return {};
    begin_anew(state.record, /*deep=*/false);
    CAIRN_TRY(co_await save(state));
  }
  co_return co_await scrub(state);
}

Task<Result<uint64_t>> Scrubber::request(bool deep) {
  return metadata::retry_on_conflict([this, deep] { return try_request(deep); });
}

Task<Result<uint64_t>> Scrubber::try_request(bool deep) {
  State state = CAIRN_TRY(co_await metadata::load<record::Scrub>(store_, scrub_key()));
  begin_anew(state.record, deep || (state->running() && state->deep()));
  CAIRN_TRY(co_await save(state));
  co_return state->finished_count() + 1;
}

Task<Result<record::Scrub>> Scrubber::state() {
  co_return CAIRN_TRY(co_await metadata::load<record::Scrub>(store_, scrub_key())).record;
}

// A request makes the next save fail, and the next pass begins again.
Task<Result<void>> Scrubber::scrub(State& state) {
  metadata::Range rest = metadata::Range::with_prefix(segment_prefix());
  rest.begin = segment_key(SegmentId{state->next_segment()});
  Instant next_save = now() + kSaveInterval;
  for (metadata::Cursor cursor(store_, rest, kChecksAtOnce); CAIRN_TRY(co_await cursor.advance());) {
    std::vector<Task<Result<void>>> checks;
    checks.reserve(cursor.page.size());
    for (size_t i = 0; i < cursor.page.size(); ++i) {
      checks.push_back(scrub_segment(last_id_in<SegmentId>(cursor.page[i].key), state.record));
    }
    CAIRN_TRY(co_await all_succeed(std::move(checks)));
    state->set_next_segment(std::to_underlying(last_id_in<SegmentId>(cursor.page.back().key)) + 1);
    if (now() < next_save) continue;
    CAIRN_TRY(co_await save(state));
    next_save = now() + kSaveInterval;
  }
  const auto verified = co_await verify_metadata_([this](Instant began) { return pacer_.rest_or_stop({began}); });
  if (!verified && !failed_with(verified, Errc::corrupt)) co_return verified;
  if (!verified) add_finding(state.record, "the last copy of the metadata is damaged: " + verified.error().message);
  if (state->deep()) {
    CAIRN_TRY(co_await cross_check(store_, segments_.tier(), pacer_,
                                   [&](std::string finding) { add_finding(state.record, std::move(finding)); }));
  }
  state->set_running(false);
  state->set_last_finished_ms(to_unix_ms(wall_time()));
  state->set_finished_count(state->finished_count() + 1);
  log::info("a scrub has finished", {{"bytes", state->checked_bytes()}, {"findings", state->findings_size()}});
  co_return co_await save(state);
}

Task<Result<void>> Scrubber::scrub_segment(SegmentId id, record::Scrub& state) {
  const Mender::Depth depth = state.deep() ? Mender::Depth::parity : Mender::Depth::checksums;
  Result<Mender::Findings> findings = co_await healer_.check(id, depth);
  while (failed_with(findings, Errc::conflict) && !pacer_.stopping()) {
    co_await sleep_for(kWaitForOtherJob);
    findings = co_await healer_.check(id, depth);
  }
  if (failed_with(findings, Errc::corrupt)) {
    add_finding(state, findings.error().message);
    co_return {};
  }
  CAIRN_TRY(findings);
  state.set_checked_bytes(state.checked_bytes() + findings->checked_bytes);
  if (findings->wrong_parity_rows > 0) {
    add_finding(state,
                fmt::format("in {} rows of segment {} the parity does not match the data, though each block verifies",
                            findings->wrong_parity_rows, name_of(id)));
  }
  co_return {};
}

Task<Result<void>> Scrubber::save(State& state) {
  metadata::Batch batch;
  batch.require(scrub_key(), state.revision);
  batch.put(scrub_key(), state->SerializeAsString());
  state.revision = CAIRN_TRY(co_await store_.commit(std::move(batch)));
  co_return {};
}

}  // namespace cairn::storage
