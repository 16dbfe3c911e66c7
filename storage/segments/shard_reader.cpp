#include "storage/segments/shard_reader.h"

#include <algorithm>

#include "base/async/future.h"
#include "base/log.h"
#include "erasure/coder.h"

namespace cairn::storage {
namespace {

// Which rows of a run are sound.
using Soundness = std::vector<bool>;
using ShardMask = uint32_t;
static_assert(erasure::kMaxShards <= 32);

// A drive that is missing or fails has no sound rows. Drives report their own errors.
Task<Soundness> read_and_verify(const SegmentLayout& layout, int shard, uint64_t first_row, MutableBytes blocks) {
  Soundness sound(blocks.size() / kBlockBytes, false);
  Drive* drive = layout.drives[shard];
  if (drive == nullptr || !co_await drive->read(layout.shard(shard), first_row * kBlockBytes, blocks)) co_return sound;
  const BlockChecksums checksums = layout.checksums(shard);
  for (size_t i = 0; i < sound.size(); ++i) sound[i] = checksums.verify(first_row + i, &blocks[i * kBlockBytes]);
  if (const auto bad = std::ranges::count(sound, false); bad > 0) {
    static log::Throttle throttle;
    if (throttle.allows()) {
      log::warning(
          "blocks fail their checksums",
          {{"drive", drive->name()}, {"segment", fmt::format("{:x}", std::to_underlying(layout.id))}, {"blocks", bad}});
    }
  }
  co_return sound;
}

// The same rows of a segment's other shards, read only until each row has k sound blocks.
class Survivors {
 public:
  Survivors(const SegmentLayout& layout, uint64_t first_row, size_t rows, MutableBytes space)
      : layout_(layout), first_row_(first_row), space_(space), sound_(rows, 0) {}

  Task<bool> gather(int lost_shard) {
    int next = 0;
    while (const int wanted = most_wanted()) {
      std::vector<int> shards;
      std::vector<Task<Soundness>> reads;
      for (; next < layout_.code.shards() && std::cmp_less(shards.size(), wanted); ++next) {
        if (next == lost_shard || layout_.drives[next] == nullptr) continue;
        shards.push_back(next);
        reads.push_back(read_and_verify(layout_, next, first_row_, run_of(next)));
      }
      if (shards.empty()) co_return false;
      const std::vector<Soundness> outcomes = co_await when_all(std::move(reads));
      for (size_t i = 0; i < shards.size(); ++i) note(shards[i], outcomes[i]);
    }
    co_return true;
  }

  // Rows with the same survivors are decoded together.
  void decode(int lost_shard, MutableBytes blocks) const {
    for (size_t row = 0, end = 0; row < sound_.size(); row = end) {
      while (end < sound_.size() && sound_[end] == sound_[row]) ++end;
      std::vector<erasure::Coder::Source> sources;
      for (int shard = 0; std::cmp_less(sources.size(), layout_.code.data_shards); ++shard) {
        if ((sound_[row] >> shard & 1) != 0) sources.push_back({shard, &run_of(shard)[row * kBlockBytes]});
      }
      erasure::Coder::of(layout_.code)
          .rebuild(sources, lost_shard, blocks.subspan(row * kBlockBytes, (end - row) * kBlockBytes));
    }
  }

 private:
  MutableBytes run_of(int shard) const {
    return space_.subspan(shard * sound_.size() * kBlockBytes, sound_.size() * kBlockBytes);
  }

  int most_wanted() const {
    int wanted = 0;
    for (const ShardMask shards : sound_) wanted = std::max(wanted, layout_.code.data_shards - std::popcount(shards));
    return wanted;
  }

  void note(int shard, const Soundness& rows) {
    for (size_t row = 0; row < rows.size(); ++row) sound_[row] |= ShardMask{rows[row]} << shard;
  }

  const SegmentLayout& layout_;
  uint64_t first_row_;
  MutableBytes space_;
  std::vector<ShardMask> sound_;
};

std::unexpected<Error> beyond_parity(const SegmentLayout& layout) {
  return fail(Errc::corrupt, "segment {:x} has more damaged or missing shards than its {} code can make up for",
              std::to_underlying(layout.id), to_string(layout.code));
}

}  // namespace

ShardReader::ShardReader(Metrics& metrics, uint64_t rebuild_budget_bytes)
    : rebuild_budget_(rebuild_budget_bytes),
      rebuilt_bytes_(metrics.counter("cairn_rebuilt_bytes_total", "Bytes that reads had to rebuild from parity")) {}

Task<Result<void>> ShardReader::read(const SegmentLayout& layout, int shard, uint64_t first_row, MutableBytes blocks) {
  const Soundness sound = co_await read_and_verify(layout, shard, first_row, blocks);
  // Only the bad rows are rebuilt: in the others this shard may be one of the last k.
  for (auto bad = std::ranges::find(sound, false); bad != sound.end();) {
    const auto end = std::find(bad, sound.end(), true);
    const size_t skipped = bad - sound.begin();
    CAIRN_TRY(co_await rebuild(layout, shard, first_row + skipped,
                               blocks.subspan(skipped * kBlockBytes, (end - bad) * kBlockBytes)));
    bad = std::find(end, sound.end(), false);
  }
  co_return {};
}

Task<Result<void>> ShardReader::rebuild(const SegmentLayout& layout, int shard, uint64_t first_row,
                                        MutableBytes blocks) {
  const size_t rows = blocks.size() / kBlockBytes;
  const Buffer space = CAIRN_TRY(co_await rebuild_budget_.allocate(blocks.size() * layout.code.shards()));
  Survivors survivors(layout, first_row, rows, space.bytes());
  if (!co_await survivors.gather(shard)) co_return beyond_parity(layout);
  survivors.decode(shard, blocks);

  const BlockChecksums checksums = layout.checksums(shard);
  for (size_t i = 0; i < rows; ++i) {
    if (!checksums.verify(first_row + i, &blocks[i * kBlockBytes])) co_return beyond_parity(layout);
  }
  rebuilt_bytes_.Increment(static_cast<double>(blocks.size()));
  co_return {};
}

}  // namespace cairn::storage
