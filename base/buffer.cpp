#include "base/buffer.h"

#include <array>
#include <cstdlib>

#include "base/check.h"

namespace cairn {
namespace {

// The allocator is the pool: it keeps freed pages for reuse (see malloc_conf in cli/main.cpp).
struct Memory {
  Memory(size_t bytes, std::move_only_function<void()> release)
      : start(bytes % kIoAlignment == 0 ? std::aligned_alloc(kIoAlignment, bytes) : std::malloc(bytes)),
        on_release(std::move(release)) {
    CAIRN_CHECK(start != nullptr);
  }
  Memory(const Memory&) = delete;
  ~Memory() {
    std::free(start);
    if (on_release) on_release();
  }

  void* start;
  std::move_only_function<void()> on_release;
};

}  // namespace

ConstBytes zeros_to_write_ahead() {
  alignas(kIoAlignment) static std::array<uint8_t, 1_MiB> zeros;
  return zeros;
}

Slice Slice::of(std::string text) {
  auto owner = std::make_shared<const std::string>(std::move(text));
  const ConstBytes bytes = bytes_of(*owner);
  return {std::move(owner), bytes};
}

Buffer::Buffer(size_t bytes, std::move_only_function<void()> on_release) {
  auto memory = std::make_shared<Memory>(bytes, std::move(on_release));
  bytes_ = {static_cast<uint8_t*>(memory->start), bytes};
  memory_ = std::move(memory);
}

}  // namespace cairn
