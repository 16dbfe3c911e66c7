#include "storage/upkeep/mender.h"

#include <algorithm>

#include "base/async/future.h"
#include "erasure/reference_coder.h"

namespace cairn::storage {
namespace {

constexpr uint64_t kBandRows = 128;
constexpr uint64_t kBudgetBytes = 32_MiB;

// The runs of a band's rows, counted from its first, for which `holds` is true.
template <class Predicate>
std::vector<RowRange> runs_where(const Band& band, Predicate holds) {
  std::vector<RowRange> runs;
  for (size_t row = 0; row < band.rows(); ++row) {
    if (!holds(row)) continue;
    if (runs.empty() || runs.back().end != row) runs.push_back({row, row});
    ++runs.back().end;
  }
  return runs;
}

void note_beyond_parity(const Band& band, ShardMask wanted, Mender::Findings& findings) {
  auto& known = findings.beyond_parity;
  for (const auto [begin, end] : runs_where(band, [&](size_t row) { return (wanted & ~band.sound_in(row)) != 0; })) {
    if (known.empty() || known.back().end != band.first_row() + begin) known.push_back({band.first_row() + begin, 0});
    known.back().end = band.first_row() + end;
  }
}

// By Jerasure, which shares no code with the coder that wrote it.
uint64_t count_wrong_parity(const SegmentLayout& layout, const Band& band) {
  constexpr size_t kCodedBytes = kPayloadBytes + sizeof(uint32_t);
  const auto [data_shards, parity_shards] = layout.code;
  const Buffer expected(parity_shards * band.run_bytes());
  std::vector<const uint8_t*> data(data_shards);
  std::vector<uint8_t*> parity(parity_shards);
  for (int i = 0; i < data_shards; ++i) data[i] = band.blocks(i).data();
  for (int i = 0; i < parity_shards; ++i) parity[i] = &expected.bytes()[i * band.run_bytes()];
  erasure::reference_encode(layout.code, data, parity, band.run_bytes());

  uint64_t wrong = 0;
  for (size_t row = 0; row < band.rows(); ++row) {
    bool differs = false;
    for (int i = 0; i < parity_shards && band.sound_in(row) == layout.all_shards(); ++i) {
      differs |= std::memcmp(parity[i] + row * kBlockBytes, &band.blocks(data_shards + i)[row * kBlockBytes],
                             kCodedBytes) != 0;
    }
    wrong += differs ? 1 : 0;
  }
  return wrong;
}

Task<Result<void>> read_back(Band& band, ShardMask shards, std::span<const RowRange> holes) {
  co_await band.load(shards);
  for (size_t row = 0; row < band.rows(); ++row) {
    const auto contains = [&](RowRange hole) {
      return hole.begin <= band.first_row() + row && band.first_row() + row < hole.end;
    };
    if ((shards & ~band.sound_in(row)) != 0 && std::ranges::none_of(holes, contains)) {
      co_return fail(Errc::corrupt, "a drive gave back other bytes than were just written to it");
    }
  }
  co_return {};
}

}  // namespace

Mender::Mender(Pacer& pacer, Metrics& metrics)
    : pacer_(pacer),
      budget_(kBudgetBytes),
      repaired_bytes_(metrics.counter("cairn_repaired_bytes_total", "Bytes of shards that were made anew on a drive")),
      mended_blocks_(metrics.counter("cairn_mended_blocks_total", "Bad blocks that were written again")) {}

template <class Visit>
Task<Result<void>> Mender::for_each_band(const SegmentLayout& layout, uint64_t rows, Visit visit) {
  for (uint64_t row = 0; row < rows; row += kBandRows) {
    const Pacer::Step step = Pacer::begin();
    {
      Band band(layout, row, std::min(kBandRows, rows - row));
      const Buffer space = CAIRN_TRY(co_await budget_.allocate(layout.code.shards() * band.run_bytes()));
      band.place_others(space.bytes());
      CAIRN_TRY(co_await visit(band));
    }
    CAIRN_TRY(co_await pacer_.rest_or_stop(step));
  }
  co_return {};
}

Task<Result<Mender::Findings>> Mender::check(const SegmentLayout& layout, uint64_t rows, Depth depth) {
  // A file that was removed or replaced would still be read through a descriptor that the drive has open.
  for (const int shard : shards_in(layout.all_shards() & ~layout.missing_shards()))
    layout.drives[shard]->reopen(layout.shard(shard));
  Findings findings;
  CAIRN_TRY(
      co_await for_each_band(layout, rows, [&](Band& band) { return check_band(layout, band, depth, findings); }));
  co_return findings;
}

Task<Result<void>> Mender::check_band(const SegmentLayout& layout, Band& band, Depth depth, Findings& findings) {
  co_await band.load(layout.all_shards());
  findings.checked_bytes += std::popcount(layout.all_shards() & ~layout.missing_shards()) * band.run_bytes();
  if (depth == Depth::parity && layout.code.parity_shards > 0)
    findings.wrong_parity_rows += count_wrong_parity(layout, band);
  std::vector<ShardMask> as_read(band.rows());
  for (size_t row = 0; row < band.rows(); ++row) as_read[row] = band.sound_in(row);

  band.rebuild(layout.all_shards());
  note_beyond_parity(band, layout.all_shards(), findings);
  findings.beyond_mending |= band.incomplete(band.faulty());
  for (const int shard : shards_in(band.faulty())) {
    if (!co_await mend(layout, band, shard, as_read)) findings.unmended |= mask_of(shard);
  }
  co_return {};
}

Task<Result<void>> Mender::mend(const SegmentLayout& layout, const Band& band, int shard,
                                std::span<const ShardMask> as_read) {
  const auto rebuilt = [&](size_t row) { return (band.sound_in(row) & ~as_read[row] & mask_of(shard)) != 0; };
  const std::vector<RowRange> runs = runs_where(band, rebuilt);
  if (runs.empty()) co_return {};
  Drive& drive = *layout.drives[shard];
  CAIRN_TRY(co_await drive.create(layout.shard(shard), {.expected_bytes = 0, .allocate = false, .use_reserve = true}));
  for (const auto [begin, end] : runs) {
    const MutableBytes blocks = band.blocks(shard).subspan(begin * kBlockBytes, (end - begin) * kBlockBytes);
    CAIRN_TRY(co_await drive.write(layout.shard(shard), (band.first_row() + begin) * kBlockBytes, blocks, Flush::now));
    Band written(layout, band.first_row() + begin, end - begin);
    written.place(shard, blocks);
    CAIRN_TRY(co_await read_back(written, mask_of(shard), {}));
    mended_blocks_.Increment(static_cast<double>(end - begin));
  }
  co_return {};
}

Task<Result<Mender::Findings>> Mender::copy(const SegmentLayout& layout, uint64_t rows, std::span<const Move> moves,
                                            ShardMask avoided) {
  SegmentLayout after = layout;
  ShardMask moved = 0;
  std::vector<Task<Result<void>>> creations;
  for (const auto& [shard, target] : moves) {
    after.drives[shard] = target;
    moved |= mask_of(shard);
    creations.push_back(
        target->create(layout.shard(shard), {rows * kBlockBytes, /*allocate=*/true, /*use_reserve=*/false}));
  }
  CAIRN_TRY(co_await all_succeed(std::move(creations)));

  Findings findings;
  CAIRN_TRY(co_await for_each_band(layout, rows,
                                   [&](Band& band) { return copy_band(layout, band, moves, avoided, findings); }));
  std::vector<Task<Result<void>>> flushes;
  for (const auto& [shard, target] : moves) flushes.push_back(target->flush(layout.shard(shard)));
  CAIRN_TRY(co_await all_succeed(std::move(flushes)));
  CAIRN_TRY(
      co_await for_each_band(after, rows, [&](Band& band) { return read_back(band, moved, findings.beyond_parity); }));
  co_return findings;
}

Task<Result<void>> Mender::copy_band(const SegmentLayout& layout, Band& band, std::span<const Move> moves,
                                     ShardMask avoided, Findings& findings) {
  ShardMask wanted = 0;
  for (const Move& move : moves) wanted |= mask_of(move.shard);
  co_await band.load(wanted & ~avoided);
  co_await band.load_enough_for(wanted, avoided);
  band.rebuild(wanted);
  note_beyond_parity(band, wanted, findings);
  findings.unmended |= band.faulty() & ~wanted;

  std::vector<Task<Result<void>>> writes;
  for (const auto& [shard, target] : moves) {
    const MutableBytes blocks = band.blocks(shard);
    for (size_t row = 0; row < band.rows(); ++row) {
      if ((band.sound_in(row) & mask_of(shard)) == 0)
        std::ranges::fill(blocks.subspan(row * kBlockBytes, kBlockBytes), 0);
    }
    writes.push_back(target->write(layout.shard(shard), band.first_row() * kBlockBytes, blocks, Flush::later));
  }
  CAIRN_TRY(co_await all_succeed(std::move(writes)));
  repaired_bytes_.Increment(static_cast<double>(moves.size() * band.run_bytes()));
  co_return {};
}

}  // namespace cairn::storage
