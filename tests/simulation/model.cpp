#include "tests/simulation/model.h"

#include <algorithm>

namespace cairn::simulation {
namespace {

const Operation* current(const KeyModel& versions) {
  return !versions.empty() && versions.front()->kind == Kind::put ? versions.front() : nullptr;
}

bool condition_holds(const KeyModel& versions, const Operation& operation) {
  const Operation* object = current(versions);
  if (operation.if_match) return object != nullptr && object->etag == *operation.if_match;
  return !operation.if_absent || object == nullptr;
}

std::vector<OperationId> visible_to(const KeyModel& versions, const Operation& operation) {
  std::vector<OperationId> visible;
  for (const Operation* version : versions) {
    const bool is_visible = operation.kind == Kind::list_versions ||
                            (operation.kind == Kind::read && version == current(versions)) ||
                            (operation.kind == Kind::read_version && version->id == operation.version);
    if (is_visible) visible.push_back(version->kind == Kind::put ? version->id : kSomeDeleteMarker);
  }
  return visible;
}

}  // namespace

std::optional<KeyModel> apply_to(KeyModel versions, const Operation& operation) {
  const bool was_refused = operation.outcome == Operation::Outcome::refused;
  if (was_refused == condition_holds(versions, operation)) return std::nullopt;
  if (was_refused) return versions;
  if (operation.seen != visible_to(versions, operation)) return std::nullopt;

  if (operation.kind == Kind::remove_version) {
    std::erase_if(versions, [&](const Operation* version) { return version->id == operation.version; });
  } else if (operation.kind == Kind::put || operation.kind == Kind::remove) {
    if (!operation.key.is_versioned) versions.clear();
    if (operation.key.is_versioned || operation.kind == Kind::put) versions.insert(versions.begin(), &operation);
  }
  return versions;
}

}  // namespace cairn::simulation
