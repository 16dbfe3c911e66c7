#include "metadata/mirror/restore.h"

#include <algorithm>

#include "metadata/tables.h"

namespace cairn::metadata {
namespace {

// No one knows how many ids were used after the backup. Generations only rise, and each takes far fewer ids than this,
// so a restore can begin where nothing before it can have reached.
constexpr int kIdBitsPerGeneration = 36;

// The position has the lowest key of all.
Result<uint64_t> sequence_in(const record::BackupFrame& first) {
  if (first.rows().empty() || first.rows(0).key() != make_key(Table::mirror_position)) return 0;
  return CAIRN_TRY_SYNC(parse<record::Position>(first.rows(0).value())).sequence();
}

}  // namespace

Task<Result<void>> restore(const MirrorLayout& layout, std::span<const record::Membership> labels,
                           BackupReader& backup) {
  record::BackupFrame frame = CAIRN_TRY(backup.next());
  const uint64_t backup_sequence = CAIRN_TRY(sequence_in(frame));
  if (layout.sites.size() < layout.shape.labels_to_write()) {
    co_return fail(Errc::unavailable, "a restore needs at least {} drives", layout.shape.labels_to_write());
  }
  Recovered start;
  uint64_t last_sequence = backup_sequence;
  for (const auto& label : labels) {
    start.generation = std::max(start.generation, label.generation());
    last_sequence = std::max(last_sequence, label.sequence());
  }
  start.position.set_generation(start.generation);
  start.position.set_sequence(last_sequence + 1);
  record::Restored restored;
  restored.set_first_new_id((start.generation + 1) << kIdBitsPerGeneration);
  const std::string position = start.position.SerializeAsString();
  const Revision revision = start.position.sequence();

  CopySet copies(layout.sites, layout.shape, std::move(start));
  CAIRN_TRY(co_await copies.create_copies());
  while (!frame.is_last()) {
    std::vector<Change> changes;
    for (const auto& row : frame.rows()) changes.push_back({row.key(), row.revision(), row.value()});
    CAIRN_TRY(co_await copies.fill(changes));
    frame = CAIRN_TRY(backup.next());
  }
  const std::vector<std::pair<std::string, std::string>> marks{
      {make_key(Table::mirror_position), position},
      {make_key(Table::next_id), big_endian(restored.first_new_id())},
      {make_key(Table::restored), restored.SerializeAsString()}};
  std::vector<Change> changes;
  changes.reserve(marks.size());
  for (const auto& [key, value] : marks) changes.push_back({key, revision, value});
  CAIRN_TRY(co_await copies.fill(changes));
  co_return co_await copies.begin_generation();
}

}  // namespace cairn::metadata
