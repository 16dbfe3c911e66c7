// One shard on a simulated drive: its blocks, and which of them a power cut could still take.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "base/buffer.h"
#include "tests/support/random.h"

namespace cairn::test {

// Stops the process if an address is given a second value. Zeros count as none.
class ShardFile {
 public:
  // A write is named by its offset.
  using Writes = std::vector<uint64_t>;

  uint64_t size_bytes() const { return size_bytes_; }
  uint64_t written_bytes() const { return blocks_.size() * kIoAlignment; }

  void read(uint64_t offset_bytes, MutableBytes blocks) const;
  void write(uint64_t offset_bytes, ConstBytes blocks);
  void fill_with_zeros(uint64_t offset_bytes, uint64_t length);

  // Only a write that has returned is covered by a flush that begins.
  void note_return(uint64_t write);
  Writes returned_unflushed() const;
  void make_durable(const Writes& writes);

  // Each write is kept, dropped or torn.
  void leave_to_chance(const Writes& writes, Random& random);
  void lose_power(Random& random);

  // These damage only blocks that have been written.
  void flip_bit(uint64_t offset_bytes, Random& random);
  void flip_bit_anywhere(Random& random);
  void flip_bit_in_each_block(Random& random);
  void overwrite(uint64_t offset_bytes, ConstBytes block);
  void overwrite_anywhere(ConstBytes blocks, Random& random);

 private:
  using Block = std::array<uint8_t, kIoAlignment>;

  struct Unflushed {
    uint64_t length;
    bool returned = false;
  };

  void drop_sectors(uint64_t offset_bytes, uint64_t length, double share, Random& random);

  std::map<uint64_t, Block> blocks_;  // by offset
  std::map<uint64_t, uint32_t> value_crcs_;
  std::map<uint64_t, Block> overwritten_;  // what a write that is lost leaves, if not zeros
  std::map<uint64_t, Unflushed> unflushed_;
  uint64_t size_bytes_ = 0;
  uint64_t durable_size_bytes_ = 0;
};

}  // namespace cairn::test
