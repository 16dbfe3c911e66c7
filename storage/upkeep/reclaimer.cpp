#include "storage/upkeep/reclaimer.h"

#include "base/async/future.h"
#include "base/log.h"
#include "storage/upkeep/restore_hold.h"
#include "storage/upkeep/segment_files.h"

namespace cairn::storage {
namespace {

using metadata::Batch;
using metadata::Range;

constexpr size_t kReviewsAtOnce = 32;

// Keeps disk use within 1.2 times the coded size of what is live.
constexpr double kMaxGarbageShare = 0.15;
constexpr uint64_t kLeastGarbageBytes = 1_MiB;

// Moving blobs that are about to be deleted is waste, so a segment is weighed once its deletes pause, or at the latest
// after this many passes.
constexpr int kQuietPasses = 2;
constexpr int kMaxPassesWaited = 15;

constexpr int kPassesAfterFailure = 30;

}  // namespace

Reclaimer::Reclaimer(Blobs& blobs, Pacer& pacer)
    : store_(blobs.shared.store),
      segments_(blobs.shared.segments),
      pacer_(pacer),
      compactor_(blobs, pacer),
      freed_segments_(blobs.shared.metrics.counter("cairn_freed_segments_total", "Segments whose space was freed")) {}

Task<Result<void>> Reclaimer::run_pass() {
  remembered_ = std::exchange(seen_, {});
  may_free_ = !CAIRN_TRY(co_await clean_up_is_held(store_));
  metadata::Cursor cursor(store_, Range::with_prefix(review_prefix()), kReviewsAtOnce);
  while (!pacer_.stopping() && CAIRN_TRY(co_await cursor.advance())) {
    const metadata::Page& page = cursor.page;
    std::vector<Task<Result<void>>> steps;
    steps.reserve(page.size());
    for (size_t i = 0; i < page.size(); ++i)
      steps.push_back(step({last_id_in<SegmentId>(page[i].key), page[i].revision}));
    const std::vector<Result<void>> outcomes = co_await when_all(std::move(steps));
    for (size_t i = 0; i < page.size(); ++i) note_outcome(last_id_in<SegmentId>(page[i].key), outcomes[i]);
    for (const Review& review : std::exchange(to_compact_, {})) note_outcome(review.id, co_await compact(review));
  }
  co_return {};
}

void Reclaimer::note_outcome(SegmentId segment, const Result<void>& outcome) {
  if (outcome || failed_with(outcome, Errc::conflict) || pacer_.stopping()) return;
  seen_[segment].passes_to_skip = kPassesAfterFailure;
  static log::Throttle throttle;
  if (!throttle.allows()) return;
  log::warning("space cannot be reclaimed yet", {{"segment", name_of(segment)}, {"cause", outcome.error().message}});
}

Task<Result<void>> Reclaimer::step(Review review) {
  Memory& memory = seen_[review.id] = remembered_[review.id];
  if (memory.passes_to_skip > 0) {
    --memory.passes_to_skip;
    co_return {};
  }
  memory.passes_unchanged =
      std::exchange(memory.request, review.request) == review.request ? memory.passes_unchanged + 1 : 0;

  review.segment = CAIRN_TRY(co_await metadata::load<record::Segment>(store_, segment_key(review.id)));
  if (!review.segment.exists()) co_return co_await end_review(review);
  const SegmentLayout layout = CAIRN_TRY(segments_.layout_of(review.id, review.segment.record));
  if (!may_free_ && review.segment->state() != record::Segment::OPEN) co_return {};
  switch (review.segment->state()) {
    case record::Segment::OPEN:
      co_return co_await review_open(review, layout, memory);
    case record::Segment::SEALED:
      co_return co_await review_sealed(review, layout, memory);
    case record::Segment::DEAD:
      co_return co_await remove(review);
    default:
      co_return fail(Errc::corrupt, "the segment is in a state that this release does not know");
  }
}

Task<Result<void>> Reclaimer::review_open(Review& review, const SegmentLayout& layout, Memory& memory) {
  const std::optional<uint64_t> rows = segments_.rows_written(review.id);
  if (!rows) co_return co_await seal_segment(store_, layout, review.segment);
  if (std::exchange(memory.rows, *rows) != *rows) memory.passes_unchanged = 0;
  if (review.segment->kind() == record::Segment::PACKED && memory.passes_unchanged == kQuietPasses &&
      CAIRN_TRY(co_await worth_compacting(review, layout, *rows))) {
    segments_.retire(review.id);
  }
  co_return {};
}

Task<Result<void>> Reclaimer::review_sealed(Review& review, const SegmentLayout& layout, Memory& memory) {
  const Range content = Range::with_prefix(content_prefix(review.id));
  if (CAIRN_TRY(co_await store_.scan(content, 1)).empty()) {
    Batch batch;
    batch.require_no_others(content);
    review.segment->set_state(record::Segment::DEAD);
    co_return co_await save_segment(store_, review.id, review.segment, std::move(batch));
  }
  if (memory.passes_unchanged < kQuietPasses && ++memory.passes_waited < kMaxPassesWaited) co_return {};
  if (CAIRN_TRY(co_await worth_compacting(review, layout, review.segment->rows()))) {
    to_compact_.push_back(review);
    co_return {};
  }
  memory.passes_waited = 0;
  co_return co_await end_review(review);
}

Task<Result<bool>> Reclaimer::worth_compacting(const Review& review, const SegmentLayout& layout, uint64_t rows) {
  if (review.segment->narrowed() && segments_.tier().can_widen()) co_return true;
  if (review.segment->kind() == record::Segment::STREAMED) co_return false;
  const uint64_t live_bytes = CAIRN_TRY(co_await total_holding(store_, layout.id)).bytes;
  const uint64_t total_bytes = layout.payload_bytes(rows);
  const auto allowed_bytes = static_cast<uint64_t>(kMaxGarbageShare * static_cast<double>(total_bytes));
  co_return total_bytes > live_bytes + std::max(allowed_bytes, kLeastGarbageBytes);
}

Task<Result<void>> Reclaimer::compact(const Review& review) {
  for (bool more = true; more && !pacer_.stopping();) {
    const Pacer::Step step = Pacer::begin();
    more = CAIRN_TRY(co_await compactor_.move_some(review.id, review.segment->kind()));
    // Compaction must keep up with the deletes that call for it, but widening can wait.
    if (review.segment->narrowed() && review.segment->kind() == record::Segment::PACKED)
      co_await pacer_.rest_after(step);
  }
  co_return {};
}

Task<Result<void>> Reclaimer::remove(const Review& review) {
  if (segments_.pinned(review.id)) co_return {};
  std::vector<Task<Result<void>>> removals;
  for (const auto& [drive, shard] : files_of(review.segment.record)) {
    removals.push_back(remove_shard(segments_.tier(), drive, {review.id, shard}));
  }
  CAIRN_TRY(co_await all_succeed(std::move(removals)));

  Batch batch;
  batch.require(segment_key(review.id), review.segment.revision);
  batch.erase(segment_key(review.id));
  batch.erase(review_key(review.id));
  CAIRN_TRY(co_await store_.commit(std::move(batch)));
  freed_segments_.Increment();
  co_return {};
}

Task<Result<void>> Reclaimer::end_review(const Review& review) {
  Batch batch;
  batch.require(review_key(review.id), review.request);
  batch.erase(review_key(review.id));
  CAIRN_TRY(co_await store_.commit(std::move(batch)));
  co_return {};
}

}  // namespace cairn::storage
