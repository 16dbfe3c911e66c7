#include "storage/upkeep/cross_check.h"

#include "storage/blobs/pending_blob.h"
#include "storage/upkeep/restore_hold.h"

namespace cairn::storage {
namespace {

using metadata::Page;
using metadata::Reader;
using Report = std::function<void(std::string)>;
using RowCheck = Task<Result<void>> (*)(Reader&, Page::View, const Report&);

Task<Result<void>> check_blob(Reader& snapshot, Page::View row, const Report& report) {
  const auto id = last_id_in<BlobId>(row.key);
  for (const auto [segment_id, bytes] : bytes_by_segment(CAIRN_TRY(metadata::parse<record::Blob>(row.value)))) {
    const auto segment = CAIRN_TRY(co_await metadata::load<record::Segment>(snapshot, segment_key(segment_id)));
    const metadata::Row content = CAIRN_TRY(co_await snapshot.get(content_key(segment_id, id)));
    if (!segment.exists() || segment->state() == record::Segment::DEAD) {
      report(fmt::format("blob {:x} points into segment {}, which has been freed", std::to_underlying(id),
                         name_of(segment_id)));
    } else if (!content.exists() || Holding::parse(content.value).bytes != bytes) {
      report(fmt::format("segment {} does not list blob {:x} as it is", name_of(segment_id), std::to_underlying(id)));
    }
  }
  co_return {};
}

Task<Result<void>> check_content(Reader& snapshot, Page::View row, const Report& report) {
  const auto id = last_id_in<BlobId>(row.key);
  const auto segment = last_id_in<SegmentId>(row.key.substr(0, row.key.size() - sizeof id));
  const auto blob = CAIRN_TRY(co_await metadata::load<record::Blob>(snapshot, blob_key(id)));
  if (!bytes_by_segment(blob.record).contains(segment)) {
    report(fmt::format("segment {} lists blob {:x}, which does not point into it", name_of(segment),
                       std::to_underlying(id)));
  }
  co_return {};
}

Task<Result<void>> check_table(Reader& snapshot, metadata::Table table, RowCheck check, Pacer& pacer,
                               const Report& report) {
  metadata::Cursor cursor(snapshot, metadata::Range::with_prefix(make_key(table)));
  while (CAIRN_TRY(co_await cursor.advance())) {
    const Pacer::Step step = Pacer::begin();
    for (size_t i = 0; i < cursor.page.size(); ++i) CAIRN_TRY(co_await check(snapshot, cursor.page[i], report));
    CAIRN_TRY(co_await pacer.rest_or_stop(step));
  }
  co_return {};
}

}  // namespace

Task<Result<void>> cross_check(metadata::Store& store, const Tier& tier, Pacer& pacer, Report report) {
  const std::shared_ptr<Reader> snapshot = store.snapshot();
  CAIRN_TRY(co_await check_table(*snapshot, metadata::Table::blob, check_blob, pacer, report));
  CAIRN_TRY(co_await check_table(*snapshot, metadata::Table::segment_content, check_content, pacer, report));
  for (const auto view = tier.view(); const Tier::Member& member : view->members) {
    if (!member.is_up()) continue;
    for (const ShardId shard : CAIRN_TRY(co_await unexplained_shards(store, *member.drive))) {
      report(fmt::format("{} holds shard {}.{}, which the metadata does not account for", member.drive->name(),
                         name_of(shard.segment), shard.index));
    }
  }
  co_return {};
}

}  // namespace cairn::storage
