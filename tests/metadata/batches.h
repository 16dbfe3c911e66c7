// Short ways to write batches and to look at rows.
#pragma once

#include <map>

#include "metadata/records.h"

namespace cairn::metadata {

using Values = std::map<std::string, std::string>;

inline Batch putting(const Values& values) {
  Batch batch;
  for (const auto& [key, value] : values) batch.put(key, value);
  return batch;
}

inline Batch erasing(std::string key) {
  Batch batch;
  batch.erase(std::move(key));
  return batch;
}

inline Batch requiring(std::string key, Revision revision, Batch batch) {
  batch.require(std::move(key), revision);
  return batch;
}

// The rows whose keys begin with a small letter, and so none of the store's own.
inline Task<Result<Values>> all_values(Reader& reader) {
  Values values;
  CAIRN_TRY(co_await for_each_row(reader, {"a", "{"}, [&](Page::View row) {
    values.emplace(row.key, row.value);
    return Result<void>();
  }));
  co_return values;
}

}  // namespace cairn::metadata
