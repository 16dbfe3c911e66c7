// What an operator can ask of the storage. Safe to use from any event loop.
#pragma once

#include <set>

#include "erasure/code.h"
#include "storage/drive.h"
#include "storage/records.pb.h"

namespace cairn::storage {

struct Status {
  struct Drive {
    DriveId id;
    std::string name;
    std::string_view state;  // ok, slow, failing, missing or draining
    uint64_t capacity_bytes = 0;
    uint64_t free_bytes = 0;
    uint64_t stored_bytes = 0;
  };

  struct Problem {
    std::string cause;
    std::string remedy;
  };

  erasure::Code code;
  std::vector<Drive> drives = {};
  uint64_t capacity_bytes = 0;  // drives that share a device count once
  uint64_t free_bytes = 0;
  int losses_survivable = 0;  // by the weakest data or metadata
  size_t metadata_copies = 0;
  size_t metadata_copies_wanted = 0;
  bool read_only = false;
  bool clean_up_held = false;

  uint64_t segments_waiting = 0;
  uint64_t bytes_waiting = 0;
  uint64_t rebuilt_bytes = 0;  // since the start, as are the blocks
  uint64_t mended_blocks = 0;
  bool moving = false;

  record::Scrub scrub = {};
  std::set<BlobId> lost_blobs = {};
  std::vector<Problem> problems = {};
};

class Administration {
 public:
  virtual ~Administration() = default;

  virtual StoreId store_id() const = 0;

  // Reads every segment's record.
  virtual Task<Result<Status>> status() = 0;

  // Returns the count of finished scrubs at which this one will have finished.
  virtual Task<Result<uint64_t>> start_scrub(bool deep) = 0;

  // Each returns once the change is durable. Data moves afterwards.
  virtual Task<Result<void>> add_drive(std::string path) = 0;
  virtual Task<Result<DriveId>> drain_drive(std::string name) = 0;
};

}  // namespace cairn::storage
