// Streams ranges of blobs in order, reading ahead. Used from one event loop.
#pragma once

#include <deque>

#include "base/async/future.h"
#include "storage/blobs/blob_source.h"

namespace cairn::storage {

struct BlobRange {
  BlobId blob;
  uint64_t blob_bytes;
  uint64_t offset;
  uint64_t length;  // not 0
};

// May be dropped at any point.
class BlobReader {
 public:
  // Errc::absent if a blob has been deleted. After the first `next` has succeeded, that can no longer happen.
  static Task<Result<BlobReader>> open(Blobs& blobs, std::vector<BlobRange> ranges);

  // The next bytes, verified; none at the end. Let go of them before asking for more.
  Task<Result<Slices>> next();

  // Whether another request is waiting for the memory that this one holds.
  bool memory_is_wanted() const { return blobs_.read_budget.contended(); }

  // Frees what was read ahead, and steps back over the last `unused_bytes` that `next` returned. The reader must have
  // been secured.
  void give_back(uint64_t unused_bytes);

  // Makes sure that the bytes can be read again, whatever is deleted. Errc::absent if it is too late for that.
  Task<Result<void>> secure();

 private:
  struct Span {
    std::shared_ptr<BlobSource> source;
    uint64_t begin, end;
  };

  struct Position {
    size_t span = 0;
    uint64_t offset = 0;  // from that span's begin
  };

  struct Piece {
    Future<Result<Slices>> bytes;
    Position end;
  };

  explicit BlobReader(Blobs& blobs) : blobs_(blobs) {}

  bool request_piece(Urgency urgency);

  Blobs& blobs_;
  std::vector<Span> spans_;
  Segments::Pin pin_;
  Position requested_;
  Position delivered_;
  size_t depth_ = 2;
  std::deque<Piece> ahead_;
};

}  // namespace cairn::storage
