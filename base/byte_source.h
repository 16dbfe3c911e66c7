// Bytes that arrive at a sender's pace, such as a request's body. Used from one event loop.
#pragma once

#include <optional>

#include "base/async/task.h"
#include "base/bytes.h"
#include "base/result.h"
#include "base/time.h"

namespace cairn {

inline std::unexpected<Error> sha256_mismatch() {
  return fail(Errc::content_sha256_mismatch, "the body does not match x-amz-content-sha256");
}

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // How many bytes there are in all, if the sender said so. The source fails rather than give another number.
  virtual std::optional<uint64_t> declared_bytes() const = 0;

  // Fills the start of `into`, which is not empty. Returns 0 only at the end or at the deadline.
  virtual Task<Result<size_t>> read(MutableBytes into, Instant deadline) = 0;

  // True once every byte has been read and whatever vouches for them has been checked.
  virtual bool ended() const = 0;

  // Before the first read, a reader that can hash many streams at once may take over the checking of a SHA-256. If
  // this returns the digest, the source no longer checks it, and the reader must refuse bytes that have another.
  virtual std::optional<std::string> hand_over_sha256() { return std::nullopt; }
};

}  // namespace cairn
