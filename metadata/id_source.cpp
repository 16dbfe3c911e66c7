#include "metadata/id_source.h"

#include "metadata/records.h"
#include "metadata/tables.h"

namespace cairn::metadata {
namespace {

constexpr uint64_t kIdsPerReservation = 1 << 20;

}  // namespace

Task<Result<uint64_t>> IdSource::next() {
  if (const auto id = take_reserved()) co_return *id;
  co_return co_await retry_on_conflict([this] { return reserve(); });
}

std::optional<uint64_t> IdSource::take_reserved() {
  const std::scoped_lock lock(mutex_);
  if (next_ == end_) return std::nullopt;
  return next_++;
}

Task<Result<uint64_t>> IdSource::reserve() {
  if (const auto id = take_reserved()) co_return *id;  // another caller won the last round
  const std::string key = make_key(Table::next_id);
  const Row row = CAIRN_TRY(co_await store_.get(key));
  const uint64_t first = row.exists() ? load_big_endian<uint64_t>(row.value) : 1;
  Batch batch;
  batch.require(key, row.revision);
  batch.put(key, big_endian(first + kIdsPerReservation));
  CAIRN_TRY(co_await store_.commit(std::move(batch)));

  const std::scoped_lock lock(mutex_);
  next_ = first + 1;
  end_ = first + kIdsPerReservation;
  co_return first;
}

}  // namespace cairn::metadata
