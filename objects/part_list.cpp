#include "objects/part_list.h"

#include <algorithm>

#include "objects/limits.h"

namespace cairn::objects {
namespace {

constexpr size_t kMaxPartsInRecord = 16;
constexpr uint32_t kPartsPerPage = 128;

// A version without pages counts as having one.
Task<Result<PartRun>> load_pages(metadata::Reader& store, const record::Version& version, uint32_t first,
                                 uint32_t end) {
  if (version.part_count() == 0) co_return PartRun{0, {version.content()}};
  if (version.page_ends().empty()) co_return PartRun{0, {version.parts().begin(), version.parts().end()}};
  PartRun run{first == 0 ? 0 : version.page_ends(static_cast<int>(first - 1))};
  for (uint32_t index = first; index < end && std::cmp_less(index, version.page_ends_size()); ++index) {
    auto page = CAIRN_TRY(co_await metadata::load<record::PartPage>(store, part_page_key(version.part_list(), index)));
    if (!page.exists()) co_return fail(Errc::conflict, "the object's list of parts is gone");
    std::ranges::move(*page->mutable_parts(), std::back_inserter(run.parts));
  }
  co_return run;
}

void drop_front(PartRun& run, size_t count) {
  for (size_t i = 0; i < count; ++i) run.offset += run.parts[i].size();
  run.parts.erase(run.parts.begin(), run.parts.begin() + static_cast<ptrdiff_t>(count));
}

}  // namespace

Task<Result<PartRun>> parts_in_range(metadata::Reader& store, const record::Version& version, uint64_t offset,
                                     uint64_t length) {
  const auto& ends = version.page_ends();
  const auto first_page = std::ranges::upper_bound(ends, offset) - ends.begin();
  const auto last_page = std::ranges::lower_bound(ends, offset + length) - ends.begin();
  PartRun run = CAIRN_TRY(co_await load_pages(store, version, first_page, last_page + 1));

  size_t before = 0;
  size_t end = 0;
  for (uint64_t position = run.offset; end < run.parts.size() && position < offset + length; ++end) {
    position += run.parts[end].size();
    if (position <= offset) ++before;
  }
  run.parts.resize(end);
  drop_front(run, before);
  co_return run;
}

Task<Result<PartRun>> parts_by_index(metadata::Reader& store, const record::Version& version, uint32_t first,
                                     uint32_t count) {
  if (first >= std::max(version.part_count(), 1U)) co_return PartRun{version.content().size()};
  PartRun run =
      CAIRN_TRY(co_await load_pages(store, version, first / kPartsPerPage, divide_up(first + count, kPartsPerPage)));
  drop_front(run, std::min<size_t>(first % kPartsPerPage, run.parts.size()));
  if (run.parts.size() > count) run.parts.resize(count);
  co_return run;
}

std::vector<storage::BlobRange> blob_ranges(const PartRun& run, uint64_t offset, uint64_t length) {
  std::vector<storage::BlobRange> ranges;
  uint64_t position = run.offset;
  for (const record::Content& part : run.parts) {
    for (const auto& blob : part.blobs()) {
      const uint64_t begin = std::max(position, offset);
      const uint64_t end = std::min(position + blob.size(), offset + length);
      if (begin < end) ranges.push_back({storage::BlobId{blob.id()}, blob.size(), begin - position, end - begin});
      position += blob.size();
    }
  }
  return ranges;
}

void attach_parts(Transaction& transaction, record::Version& version, std::vector<record::Content> parts,
                  uint64_t list_id) {
  version.set_part_count(parts.size());
  if (parts.size() <= kMaxPartsInRecord) {
    for (record::Content& part : parts) *version.add_parts() = std::move(part);
    return;
  }
  version.set_part_list(list_id);
  uint64_t end_offset = 0;
  for (size_t first = 0; first < parts.size(); first += kPartsPerPage) {
    record::PartPage page;
    for (record::Content& part :
         std::span(parts).subspan(first, std::min<size_t>(kPartsPerPage, parts.size() - first))) {
      end_offset += part.size();
      *page.add_parts() = std::move(part);
    }
    transaction.batch.put(part_page_key(list_id, version.page_ends_size()), page.SerializeAsString());
    version.add_page_ends(end_offset);
  }
}

Task<Result<void>> release_version(Transaction& transaction, const record::Version& version) {
  transaction.release(version.content());
  if (version.part_count() == 0) co_return {};
  const PartRun run = CAIRN_TRY(co_await parts_by_index(transaction.store, version, 0, kMaxParts));
  for (const record::Content& part : run.parts) transaction.release(part);
  for (int page = 0; page < version.page_ends_size(); ++page) {
    transaction.batch.erase(part_page_key(version.part_list(), page));
  }
  co_return {};
}

}  // namespace cairn::objects
