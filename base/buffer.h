// Memory for object data, and shared views of it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/bytes.h"

namespace cairn {

// What direct I/O asks of addresses, offsets and lengths.
inline constexpr size_t kIoAlignment = 4096;

// Aligned zeros, for writing a log's space ahead of its data. A small flushed write into space that was written before
// need not wait for the file system to record an allocation.
ConstBytes zeros_to_write_ahead();

// Bytes that no longer change, and a share in the memory that holds them.
struct Slice {
  std::shared_ptr<const void> owner;
  ConstBytes bytes;

  static Slice of(std::string text);

  size_t size() const { return bytes.size(); }
  Slice part(size_t offset, size_t length) const { return {owner, bytes.subspan(offset, length)}; }
};

using Slices = std::vector<Slice>;

// Uninitialised memory. A size that is a multiple of kIoAlignment is aligned to it. Copies share the memory.
class Buffer {
 public:
  explicit Buffer(size_t bytes, std::move_only_function<void()> on_release = {});

  MutableBytes bytes() const { return bytes_; }
  size_t size() const { return bytes_.size(); }

  // The caller writes to that part no more.
  Slice slice(size_t offset, size_t length) const { return {memory_, bytes_.subspan(offset, length)}; }

 private:
  std::shared_ptr<const void> memory_;
  MutableBytes bytes_;
};

}  // namespace cairn
