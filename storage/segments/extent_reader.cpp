#include "storage/segments/extent_reader.h"

#include <fmt/format.h>

#include "base/async/future.h"

namespace cairn::storage {
namespace {

// Blocks are numbered in the order of their payloads: down each cell, across the stripe, then on to the next stripe.
uint64_t first_block(const record::Extent& extent) { return extent.offset() / kPayloadBytes; }
uint64_t end_block(const record::Extent& extent) { return divide_up(extent.offset() + extent.length(), kPayloadBytes); }
uint64_t block_bytes(const record::Extent& extent) { return (end_block(extent) - first_block(extent)) * kBlockBytes; }

// Cells with the same rows share a band, so that each helps to rebuild the others.
std::vector<Band> bands_of(const SegmentLayout& layout, const record::Extent& extent, MutableBytes blocks) {
  const uint64_t height = extent.cell_blocks();
  std::vector<Band> bands;
  for (uint64_t block = first_block(extent); !blocks.empty();) {
    const uint64_t cell = block / height;
    const uint64_t row = extent.first_row() + cell / layout.code.data_shards * height + block % height;
    const uint64_t rows = std::min(height - block % height, blocks.size() / kBlockBytes);
    if (bands.empty() || bands.back().first_row() != row || bands.back().rows() != rows)
      bands.emplace_back(layout, row, rows);
    bands.back().place(static_cast<int>(cell % layout.code.data_shards), blocks);
    blocks = blocks.subspan(rows * kBlockBytes);
    block += rows;
  }
  return bands;
}

// Moves the extent's bytes out of their blocks to the start of the buffer.
Slice close_gaps(const record::Extent& extent, const Buffer& buffer) {
  const uint8_t* block = buffer.bytes().data();
  uint64_t skip = extent.offset() % kPayloadBytes;
  for (uint64_t done = 0; done < extent.length(); block += kBlockBytes, skip = 0) {
    const uint64_t count = std::min(extent.length() - done, kPayloadBytes - skip);
    std::memmove(&buffer.bytes()[done], block + skip, count);
    done += count;
  }
  return buffer.slice(0, extent.length());
}

std::unexpected<Error> beyond_parity(const SegmentLayout& layout, ShardMask faulty) {
  std::vector<std::string> causes;
  if (const int missing = std::popcount(layout.missing_shards()))
    causes.push_back(fmt::format("{} missing drive(s)", missing));
  for (const int shard : shards_in(faulty)) causes.push_back("damage on " + layout.drives[shard]->name());
  return fail(Errc::corrupt, "the {} code of segment {} cannot make up for {}", to_string(layout.code),
              name_of(layout.id), fmt::join(causes, ", "));
}

}  // namespace

// The attempts at one read. The first to succeed wins; the other runs on, into its own buffer.
struct ExtentReader::Race {
  SegmentLayout layout;
  record::Extent extent;
  std::optional<Result<Slice>> outcome = {};
  int running = 0;
  Signal decided = {};
};

struct ExtentReader::Attempt {
  ShardMask wanted() const {
    ShardMask shards = 0;
    for (const Band& band : bands) shards |= band.placed();
    return shards;
  }

  ShardMask waited_for() const {
    ShardMask shards = 0;
    for (const Band& band : bands) shards |= band.under_way();
    return shards;
  }

  Buffer buffer;
  std::vector<Band> bands;
  ShardMask avoided = 0;
};

std::vector<record::Extent> parts_of(const Extents& extents, uint64_t offset, uint64_t length) {
  std::vector<record::Extent> parts;
  for (auto extent = extents.begin(); extent != extents.end() && length > 0; ++extent) {
    const uint64_t skip = std::min(offset, extent->length());
    offset -= skip;
    if (skip == extent->length()) continue;
    record::Extent& part = parts.emplace_back(*extent);
    part.set_offset(extent->offset() + skip);
    part.set_length(std::min(length, extent->length() - skip));
    length -= part.length();
  }
  return parts;
}

ExtentReader::ExtentReader(Segments& segments, Metrics& metrics, uint64_t rebuild_budget_bytes)
    : segments_(segments),
      rebuild_budget_(rebuild_budget_bytes),
      rebuilt_bytes_(metrics.counter("cairn_rebuilt_bytes_total", "Bytes that reads had to rebuild from parity")),
      hedged_reads_(metrics.counter("cairn_hedged_reads_total", "Reads that stopped waiting for a drive")) {}

Task<Result<Slice>> ExtentReader::read(record::Extent extent, Budget& budget, Urgency urgency) {
  const SegmentId id{extent.segment()};
  SegmentLayout layout = CAIRN_TRY(co_await segments_.find(id));
  while (true) {
    Result<Slice> bytes = co_await read_hedged(layout, extent, budget, urgency);
    if (!failed_with(bytes, Errc::corrupt)) co_return bytes;
    // Repair may have moved shards meanwhile.
    SegmentLayout latest = CAIRN_TRY(co_await segments_.find(id));
    if (latest.drives == layout.drives) co_return bytes;
    layout = std::move(latest);
  }
}

Task<Result<Slice>> ExtentReader::read_hedged(SegmentLayout segment, const record::Extent& extent, Budget& budget,
                                              Urgency urgency) {
  std::optional<Buffer> at_once = budget.try_allocate(block_bytes(extent));
  if (!at_once && urgency == Urgency::ahead) co_return fail(Errc::overloaded, "no memory to read ahead");
  const Buffer buffer = at_once ? std::move(*at_once) : CAIRN_TRY(co_await budget.allocate(block_bytes(extent)));
  const auto race = std::make_shared<Race>(std::move(segment), extent);
  const SegmentLayout& layout = race->layout;
  const auto first = std::make_shared<Attempt>(buffer, bands_of(layout, extent, buffer.bytes()));
  const Instant began = now();
  first->avoided = shards_to_avoid(layout, first->wanted(), began);
  const ShardMask asked = first->wanted() & ~first->avoided;
  hedge_budget_.note_read();
  spawn(run(race, first));

  ShardMask overdue = 0;
  for (Duration patience = allowance_for(layout, asked); !race->outcome && overdue == 0; patience = now() - began) {
    co_await race->decided.wait(now() + patience);
    if (!race->outcome && others_kept_up(layout, first->waited_for(), began)) overdue = first->waited_for();
  }
  note_punctuality(layout, asked, overdue);
  if (overdue != 0 && hedge_budget_.take()) {
    if (const auto spare = budget.try_allocate(buffer.size())) {
      hedged_reads_.Increment();
      spawn(run(race,
                std::make_shared<Attempt>(*spare, bands_of(layout, extent, spare->bytes()), overdue | first->avoided)));
    }
  }
  if (!race->outcome) co_await race->decided.wait();
  co_return std::move(*race->outcome);
}

Task<> ExtentReader::run(std::shared_ptr<Race> race, std::shared_ptr<Attempt> attempt) {
  ++race->running;
  std::vector<Task<Result<void>>> fills;
  fills.reserve(attempt->bands.size());
  for (Band& band : attempt->bands) fills.push_back(fill(race->layout, band, attempt->avoided));
  const Result<void> filled = co_await all_succeed(std::move(fills));
  if (--race->running > 0 && !filled) co_return;
  if (race->outcome) co_return;
  race->outcome = filled ? Result<Slice>(close_gaps(race->extent, attempt->buffer)) : std::unexpected(filled.error());
  race->decided.notify();
}

Task<Result<void>> ExtentReader::fill(const SegmentLayout& layout, Band& band, ShardMask avoided) {
  const ShardMask wanted = band.placed();
  // Where it is plain that blocks must be rebuilt, all that this takes is read in one round.
  const ShardMask known_lacking = wanted & (avoided | layout.missing_shards());
  if (known_lacking == 0) {
    co_await band.load(wanted);
    if (band.incomplete(wanted) == 0) co_return {};
  }

  const int others = std::popcount(layout.all_shards() & ~wanted);
  const Buffer space = CAIRN_TRY(co_await rebuild_budget_.allocate(others * band.run_bytes()));
  band.place_others(space.bytes());
  co_await band.load_enough_for(wanted, avoided | lagging_shards(layout));
  const ShardMask lacking = band.incomplete(wanted);
  band.rebuild(wanted);
  if (band.faulty() != 0) segments_.damage().add(layout.id, band.faulty());
  if (band.incomplete(wanted) != 0) co_return beyond_parity(layout, band.faulty());
  rebuilt_bytes_.Increment(static_cast<double>(std::popcount(lacking) * band.run_bytes()));
  co_return {};
}

}  // namespace cairn::storage
