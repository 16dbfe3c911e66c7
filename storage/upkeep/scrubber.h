// The job that reads everything now and then, to find damage before a second fault does. Used from one event loop.
#pragma once

#include <functional>

#include "storage/upkeep/healer.h"

namespace cairn::storage {

// Its progress is a record in the metadata, so a scrub resumes after a restart.
class Scrubber {
 public:
  using VerifyMetadata = std::function<Task<Result<void>>(Pause)>;

  Scrubber(Blobs& blobs, Healer& healer, Pacer& pacer, Duration interval, VerifyMetadata verify_metadata);

  // Goes on with the scrub under way, or begins one that is due. Call it about once a second.
  Task<Result<void>> run_pass();

  // Begins a scrub from the start, in the place of any under way. Returns the count of finished scrubs that it will
  // make.
  Task<Result<uint64_t>> request(bool deep);

  Task<Result<record::Scrub>> state();

 private:
  using State = metadata::Stored<record::Scrub>;

  Task<Result<void>> scrub(State& state);
  Task<Result<void>> scrub_segment(SegmentId id, record::Scrub& state);
  Task<Result<uint64_t>> try_request(bool deep);
  Task<Result<void>> save(State& state);

  metadata::Store& store_;
  Segments& segments_;
  Healer& healer_;
  Pacer& pacer_;
  Duration interval_;
  VerifyMetadata verify_metadata_;
};

}  // namespace cairn::storage
