#include "tests/support/transfers.h"

namespace cairn::test {

std::optional<uint64_t> Sender::declared_bytes() const {
  return manner_.declares_length ? std::optional(bytes_.size()) : std::nullopt;
}

Task<Result<size_t>> Sender::read(MutableBytes into, Instant deadline) {
  if (now() < next_burst_) co_await sleep_for(std::min(next_burst_, deadline) - now());
  if (now() < next_burst_) co_return 0;
  if (sent_bytes_ >= manner_.hangs_up_after) co_return fail(Errc::disconnected, "the client hung up");

  const size_t left_in_burst = manner_.burst_bytes - sent_bytes_ % manner_.burst_bytes;
  const size_t count = std::min({into.size(), bytes_.size() - sent_bytes_, left_in_burst});
  std::memcpy(into.data(), bytes_.data() + sent_bytes_, count);
  sent_bytes_ += count;
  if (count == left_in_burst) next_burst_ = now() + manner_.pause;
  co_return count;
}

Task<Result<void>> download(storage::BlobReader& reader, Slices first, std::string& received) {
  Slices slices = std::move(first);
  do {
    for (const Slice& slice : std::exchange(slices, {})) received += text_of(slice.bytes);
    slices = CAIRN_TRY(co_await reader.next());
  } while (!slices.empty());
  co_return {};
}

}  // namespace cairn::test
