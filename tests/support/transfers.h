// A client's end of an upload and of a download.
#pragma once

#include "base/byte_source.h"
#include "storage/blobs/blob_reader.h"

namespace cairn::test {

class Sender final : public ByteSource {
 public:
  struct Manner {
    bool declares_length = true;
    size_t burst_bytes = SIZE_MAX;
    Duration pause = {};               // after each burst
    size_t hangs_up_after = SIZE_MAX;  // bytes
  };

  // `bytes` outlives the sender.
  Sender(std::string_view bytes, Manner manner) : bytes_(bytes), manner_(manner) {}

  std::optional<uint64_t> declared_bytes() const override;
  Task<Result<size_t>> read(MutableBytes into, Instant deadline) override;
  bool ended() const override { return sent_bytes_ == bytes_.size(); }

 private:
  std::string_view bytes_;
  Manner manner_;
  size_t sent_bytes_ = 0;
  Instant next_burst_;
};

// Appends `first`, and all that `reader` has left. After an error, `received` has what came before it.
Task<Result<void>> download(storage::BlobReader& reader, Slices first, std::string& received);

}  // namespace cairn::test
