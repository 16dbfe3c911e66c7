#include "storage/segments/packer.h"

namespace cairn::storage {
namespace {

constexpr uint64_t kMaxStripeBytes = 4_MiB;
constexpr uint64_t kSegmentBytes = 128_MiB;

// Each attempt after the first is on a new segment, away from the drives that failed.
constexpr int kMaxAttempts = 4;

}  // namespace

Task<Result<Written>> Packer::write(Slice piece) {
  Waiter waiter{std::move(piece)};
  co_await suspend([&](std::coroutine_handle<> caller) {
    waiter.waker = Waker(caller);
    waiting_.push_back(&waiter);
    waiting_bytes_ += waiter.piece.size();
    for (Lane& lane : lanes_) {
      if (waiting_bytes_ >= lane.least_bytes && !std::exchange(lane.writing, true)) spawn(write_waiting(lane));
    }
  });
  co_return std::move(waiter.outcome);
}

Task<> Packer::write_waiting(Lane& lane) {
  while (waiting_bytes_ >= lane.least_bytes) {
    const std::vector<Waiter*> waiters = take_stripe();
    Slices pieces;
    for (const Waiter* waiter : waiters) pieces.push_back(waiter->piece);
    const Result<Written> stripe = co_await write_stripe(lane, pieces);

    uint64_t offset_bytes = 0;
    for (Waiter* waiter : waiters) {
      waiter->outcome = stripe;
      if (stripe) {
        waiter->outcome->extent.set_offset(offset_bytes);
        waiter->outcome->extent.set_length(waiter->piece.size());
      }
      offset_bytes += waiter->piece.size();
      waiter->waker.wake();
    }
  }
  lane.writing = false;
}

std::vector<Packer::Waiter*> Packer::take_stripe() {
  std::vector<Waiter*> waiters;
  for (uint64_t bytes = 0; !waiting_.empty(); waiting_.pop_front()) {
    bytes += waiting_.front()->piece.size();
    if (bytes > kMaxStripeBytes && !waiters.empty()) break;
    waiters.push_back(waiting_.front());
    waiting_bytes_ -= waiters.back()->piece.size();
  }
  return waiters;
}

Task<Result<Written>> Packer::write_stripe(Lane& lane, std::span<const Slice> pieces) {
  for (int attempt = 1;; ++attempt) {
    auto segment = CAIRN_TRY(co_await open_segment(lane));
    auto extent = co_await segment->append(pieces, Flush::now, stripe_budget_);
    if (extent) co_return Written{std::move(*extent), std::move(segment)};
    if (attempt == kMaxAttempts || failed_with(extent, Errc::overloaded)) co_return std::unexpected(extent.error());
  }
}

Task<Result<std::shared_ptr<SegmentWriter>>> Packer::open_segment(Lane& lane) {
  if (auto segment = lane.segment.lock()) {
    if (segment->sound() && segment->layout().payload_bytes(segment->rows()) < kSegmentBytes) co_return segment;
    segments_.retire(segment->layout().id);
  }
  auto segment = CAIRN_TRY(co_await segments_.open({record::Segment::PACKED, kMaxStripeBytes, use_reserve_}));
  lane.segment = segment;
  co_return segment;
}

}  // namespace cairn::storage
