#include "objects/intake.h"

#include "base/check.h"

namespace cairn::objects {
namespace {

constexpr std::chrono::milliseconds kSilenceAllowed{200};
constexpr std::chrono::seconds kTimePerPiece{2};

// Each costs the blob an extent. After this many, a slow sender keeps its buffer.
constexpr size_t kMaxShortPieces = 4096;

}  // namespace

Task<Result<Slice>> Intake::next(size_t max_bytes) {
  while (!source_.ended()) {
    // This is also how a source that has given all its bytes gets to check its trailers.
    std::array<uint8_t, 1> first{};
    size_t filled = 0;
    if (std::exchange(stalled_, false) || max_bytes == 0) {
      filled = CAIRN_TRY(co_await source_.read(first, Instant::max()));
      if (filled == 0) continue;
    }
    CAIRN_CHECK(max_bytes > 0);
    const Buffer buffer = CAIRN_TRY(co_await budget_.allocate(max_bytes));
    buffer.bytes().front() = first.front();
    filled += CAIRN_TRY(co_await fill(buffer.bytes().subspan(filled)));
    if (filled > 0) co_return buffer.slice(0, filled);
  }
  co_return Slice{};
}

Task<Result<size_t>> Intake::fill(MutableBytes buffer) {
  const Instant overdue = now() + kTimePerPiece;
  size_t filled = 0;
  while (filled < buffer.size() && !source_.ended()) {
    const size_t got = CAIRN_TRY(co_await source_.read(buffer.subspan(filled), now() + kSilenceAllowed));
    filled += got;
    stalled_ = budget_.contended() && short_pieces_ < kMaxShortPieces && (got == 0 || now() > overdue);
    if (stalled_) break;
  }
  if (stalled_ && filled > 0) ++short_pieces_;
  co_return filled;
}

}  // namespace cairn::objects
