#include "tests/support/audit.h"

#include "base/encoding.h"
#include "metadata/records.h"
#include "objects/records.pb.h"
#include "storage/records.pb.h"

namespace cairn::test {
namespace {

using metadata::Table;
using storage::BlobId;
using storage::SegmentId;
using storage::record::Segment;
using Rows = std::map<std::string, std::string>;
using Counts = std::map<uint64_t, uint64_t>;

Task<Result<Rows>> rows_in(metadata::Reader& store, metadata::Range range) {
  Rows rows;
  CAIRN_TRY(co_await metadata::for_each_row(store, std::move(range), [&](metadata::Page::View row) {
    rows.emplace(row.key, row.value);
    return Result<void>();
  }));
  co_return rows;
}

Task<Result<Rows>> rows_of(metadata::Reader& store, Table table) {
  return rows_in(store, metadata::Range::with_prefix(make_key(table)));
}

template <class Record>
Task<Result<std::map<std::string, Record>>> records_of(metadata::Reader& store, Table table) {
  std::map<std::string, Record> records;
  for (const auto& [key, value] : CAIRN_TRY(co_await rows_of(store, table))) {
    records.emplace(key, CAIRN_TRY(metadata::parse<Record>(value)));
  }
  co_return records;
}

// The content rows that the blobs call for.
Rows content_of(const std::map<std::string, storage::record::Blob>& blobs) {
  Rows rows;
  for (const auto& [key, blob] : blobs) {
    Counts bytes_by_segment;
    for (const auto& extent : blob.extents()) bytes_by_segment[extent.segment()] += extent.length();
    for (const auto& [segment, bytes] : bytes_by_segment) {
      rows.emplace(content_key(SegmentId{segment}, storage::last_id_in<BlobId>(key)), big_endian(bytes));
    }
  }
  return rows;
}

void check_segments(const std::map<std::string, Segment>& segments, const Rows& content, const Rows& reviews,
                    Problems& problems) {
  std::set<SegmentId> in_use;
  for (const auto& [key, bytes] : content) {
    const SegmentId id{load_big_endian<uint64_t>(key.substr(1))};
    if (in_use.insert(id).second && !segments.contains(segment_key(id))) {
      problems.push_back(fmt::format("blobs point into segment {}, which is gone", std::to_underlying(id)));
    }
  }
  for (const auto& [key, segment] : segments) {
    const auto id = storage::last_id_in<SegmentId>(key);
    const bool is_open = segment.state() == Segment::OPEN;
    if (segment.state() == Segment::DEAD || (!is_open && !in_use.contains(id))) {
      problems.push_back(fmt::format("segment {} was not freed", std::to_underlying(id)));
    } else if (is_open && !reviews.contains(review_key(id))) {
      problems.push_back(fmt::format("segment {} is open, and will never be reviewed", std::to_underlying(id)));
    }
  }
}

void check_shards(const std::map<std::string, Segment>& segments, const Disk& disk, Problems& problems) {
  for (const auto& [shard, file] : disk.drive.files()) {
    const auto segment = segments.find(segment_key(shard.segment));
    if (segment != segments.end() && DriveId{segment->second.drives(shard.index)} == disk.device.id) continue;
    problems.push_back(
        fmt::format("{} has a stray shard of segment {}", disk.device.name, std::to_underlying(shard.segment)));
  }
}

void count(const objects::record::Content& content, Counts& references) {
  for (const auto& blob : content.blobs()) ++references[blob.id()];
}

Task<Result<Counts>> count_references(metadata::Reader& store) {
  namespace record = objects::record;
  Counts references;
  for (const Table table : {Table::current_version, Table::older_version}) {
    for (const auto& [key, version] : CAIRN_TRY(co_await records_of<record::Version>(store, table))) {
      count(version.content(), references);
      for (const auto& part : version.parts()) count(part, references);
    }
  }
  for (const auto& [key, page] : CAIRN_TRY(co_await records_of<record::PartPage>(store, Table::part_page))) {
    for (const auto& part : page.parts()) count(part, references);
  }
  for (const auto& [key, part] : CAIRN_TRY(co_await records_of<record::UploadedPart>(store, Table::uploaded_part))) {
    count(part.content(), references);
  }
  co_return references;
}

}  // namespace

Task<Result<Problems>> audit_space(metadata::Reader& store, const Machine& machine) {
  const auto blobs = CAIRN_TRY(co_await records_of<storage::record::Blob>(store, Table::blob));
  const auto segments = CAIRN_TRY(co_await records_of<Segment>(store, Table::segment));
  Rows content = CAIRN_TRY(co_await rows_of(store, Table::segment_content));
  for (auto& [key, holding] : content) holding.resize(sizeof(uint64_t));  // its bytes; a scrub checks its rows
  const Rows reviews = CAIRN_TRY(co_await rows_of(store, Table::segment_to_review));

  Problems problems;
  if (content != content_of(blobs)) problems.emplace_back("the content rows are not those of the blobs");
  check_segments(segments, content, reviews, problems);
  for (const Disk& disk : machine.disks) check_shards(segments, disk, problems);
  co_return problems;
}

Task<Result<Problems>> audit_references(metadata::Reader& store) {
  Counts found = CAIRN_TRY(co_await count_references(store));
  Problems problems;
  for (const auto& [key, blob] : CAIRN_TRY(co_await records_of<storage::record::Blob>(store, Table::blob))) {
    const auto id = storage::last_id_in<uint64_t>(key);
    if (found[id] != blob.references()) {
      problems.push_back(fmt::format("blob {} counts {} references and has {}", id, blob.references(), found[id]));
    }
    found.erase(id);
  }
  for (const auto& [id, references] : found) problems.push_back(fmt::format("blob {} is referred to, and gone", id));
  co_return problems;
}

Task<Result<Problems>> audit_emptiness(metadata::Reader& store, const Machine& machine) {
  Rows rows = CAIRN_TRY(co_await rows_in(store, {"", std::string(metadata::kEndOfTables)}));
  for (const Table table : {Table::mirror_position, Table::schema, Table::next_id, Table::scrub})
    rows.erase(make_key(table));

  Problems problems;
  for (const auto& [key, value] : rows) {
    problems.push_back(fmt::format("row {} is left in table '{}'", to_hex(key.substr(1)), key.front()));
  }
  for (const Disk& disk : machine.disks) check_shards({}, disk, problems);
  co_return problems;
}

}  // namespace cairn::test
