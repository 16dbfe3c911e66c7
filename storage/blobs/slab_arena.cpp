#include "storage/blobs/slab_arena.h"

#include <sched.h>
#include <sys/mman.h>

#include "base/buffer.h"
#include "base/check.h"

namespace cairn::storage {
namespace {

constexpr size_t kSlabsKeptReady = 8;

// One slab more than is used, so that the slabs can be aligned as huge pages are.
size_t mapping_bytes(size_t slabs) { return (slabs + 1) * SlabArena::kSlabBytes; }

}  // namespace

SlabArena::SlabArena(uint64_t capacity_bytes)
    : capacity_slabs_(capacity_bytes / kSlabBytes),
      mapping_(mmap(nullptr, mapping_bytes(capacity_slabs_), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
  CAIRN_CHECK(mapping_ != MAP_FAILED);
  madvise(mapping_, mapping_bytes(capacity_slabs_), MADV_HUGEPAGE);
  grower_ = std::thread([this] { grow(); });
}

SlabArena::~SlabArena() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wanted_.notify_one();
  grower_.join();
  munmap(mapping_, mapping_bytes(capacity_slabs_));
}

SlabArena::Slab SlabArena::take() {
  const std::scoped_lock lock(mutex_);
  if (ready_.empty()) return nullptr;
  uint8_t* slab = ready_.back();
  ready_.pop_back();
  wanted_.notify_one();
  return {slab, [this](uint8_t* done) {
            const std::scoped_lock return_lock(mutex_);
            ready_.push_back(done);
          }};
}

bool SlabArena::fully_grown() const {
  const std::scoped_lock lock(mutex_);
  return touched_slabs_ == capacity_slabs_;
}

void SlabArena::grow() {
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_IDLE, &no_priority);
  const auto address = reinterpret_cast<uintptr_t>(mapping_);
  uint8_t* slab = static_cast<uint8_t*>(mapping_) + (round_up(address, kSlabBytes) - address);

  std::unique_lock lock(mutex_);
  for (; touched_slabs_ < capacity_slabs_; ++touched_slabs_, slab += kSlabBytes) {
    wanted_.wait(lock, [this] { return stopping_ || ready_.size() < kSlabsKeptReady; });
    if (stopping_) return;
    lock.unlock();
    for (size_t page = 0; page < kSlabBytes; page += kIoAlignment) slab[page] = 0;
    lock.lock();
    ready_.push_back(slab);
  }
}

}  // namespace cairn::storage
