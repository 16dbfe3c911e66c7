// The seams below the mirror: one copy of the metadata, and one drive that can hold a copy.
#pragma once

#include <memory>
#include <span>

#include "base/ids.h"
#include "metadata/mirror/records.pb.h"
#include "metadata/store.h"

namespace cairn::metadata {

// A key's new state. kAbsent erases it.
struct Change {
  std::string_view key;
  Revision revision;
  std::string_view value;
};

// Reads may come from any event loop, and see the state at the last `publish`. Writes come one at a time.
class Engine : public Reader {
 public:
  // Returns once all the changes would survive a power cut. After a failure or a power cut, all of them are there or
  // none, and after a failure the engine takes no more.
  virtual Task<Result<void>> write(std::span<const Change> changes) = 0;

  // Shows readers what has been written.
  virtual void publish() = 0;

  // Checks the stored files against their checksums, past any cache.
  virtual Task<Result<void>> verify_files() = 0;

  // Sees what is published now, for as long as it is held. It must not outlive the engine.
  virtual std::shared_ptr<Reader> snapshot() = 0;
};

enum class OpenMode { read_only, read_write, create };

// Its calls come one at a time, from any event loop.
class Site {
 public:
  virtual ~Site() = default;

  virtual DriveId drive() const = 0;
  virtual std::string name() const = 0;

  // A copy that opens holds some prefix of the writes that it was given, possibly a short one. `create` starts an
  // empty copy in the place of any with that number.
  virtual Task<Result<std::shared_ptr<Engine>>> open_copy(uint64_t number, OpenMode mode) = 0;

  virtual Task<Result<void>> remove_copies_except(std::optional<uint64_t> number) = 0;

  // Returns once the drive's label would hold `membership` after a power cut.
  virtual Task<Result<void>> write_label(const record::Membership& membership) = 0;
};

}  // namespace cairn::metadata
