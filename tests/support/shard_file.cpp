#include "tests/support/shard_file.h"

#include "base/check.h"
#include "base/digest/crc.h"

namespace cairn::test {
namespace {

constexpr size_t kSectorBytes = 512;

// Of a write's sectors: it is kept, dropped, torn, or all but whole.
constexpr std::array kSharesLost{0.0, 1.0, 0.5, 0.02};

}  // namespace

void ShardFile::read(uint64_t offset_bytes, MutableBytes blocks) const {
  for (size_t done = 0; done < blocks.size(); done += kIoAlignment) {
    if (const auto block = blocks_.find(offset_bytes + done); block != blocks_.end()) {
      std::memcpy(&blocks[done], block->second.data(), kIoAlignment);
    } else {
      std::memset(&blocks[done], 0, kIoAlignment);
    }
  }
}

void ShardFile::write(uint64_t offset_bytes, ConstBytes blocks) {
  for (size_t done = 0; done < blocks.size(); done += kIoAlignment) {
    const ConstBytes value = blocks.subspan(done, kIoAlignment);
    if (text_of(value) != text_of(zeros_to_write_ahead().first(kIoAlignment))) {
      const uint32_t crc = crc32(0, value);
      const bool address_has_one_value = value_crcs_.emplace(offset_bytes + done, crc).first->second == crc;
      CAIRN_CHECK(address_has_one_value);
    }
    const auto [block, is_new] = blocks_.try_emplace(offset_bytes + done);
    if (!is_new) overwritten_.insert_or_assign(block->first, block->second);
    std::memcpy(block->second.data(), &blocks[done], kIoAlignment);
  }
  Unflushed& write = unflushed_[offset_bytes];
  write = {std::max<uint64_t>(write.length, blocks.size())};
  size_bytes_ = std::max(size_bytes_, offset_bytes + blocks.size());
}

void ShardFile::fill_with_zeros(uint64_t offset_bytes, uint64_t length) {
  const bool range_is_unwritten = blocks_.lower_bound(offset_bytes) == blocks_.lower_bound(offset_bytes + length);
  CAIRN_CHECK(range_is_unwritten);
  size_bytes_ = std::max(size_bytes_, offset_bytes + length);
}

void ShardFile::note_return(uint64_t write) {
  if (unflushed_.contains(write)) unflushed_.at(write).returned = true;
}

ShardFile::Writes ShardFile::returned_unflushed() const {
  Writes writes;
  for (const auto& [offset_bytes, write] : unflushed_) {
    if (write.returned) writes.push_back(offset_bytes);
  }
  return writes;
}

void ShardFile::make_durable(const Writes& writes) {
  for (const uint64_t offset_bytes : writes) {
    if (const auto write = unflushed_.extract(offset_bytes)) {
      durable_size_bytes_ = std::max(durable_size_bytes_, offset_bytes + write.mapped().length);
    }
  }
}

void ShardFile::leave_to_chance(const Writes& writes, Random& random) {
  for (const uint64_t offset_bytes : writes) {
    if (const auto write = unflushed_.extract(offset_bytes)) {
      drop_sectors(offset_bytes, write.mapped().length, random.pick(kSharesLost), random);
    }
  }
}

void ShardFile::lose_power(Random& random) {
  while (!unflushed_.empty()) leave_to_chance({unflushed_.begin()->first}, random);
  if (random.chance(0.5)) size_bytes_ = durable_size_bytes_;
  durable_size_bytes_ = size_bytes_;
}

void ShardFile::drop_sectors(uint64_t offset_bytes, uint64_t length, double share, Random& random) {
  for (uint64_t done = 0; done < length; done += kIoAlignment) {
    Block& block = blocks_.at(offset_bytes + done);
    const auto old = overwritten_.find(offset_bytes + done);
    const Block before = old != overwritten_.end() ? old->second : Block{};
    for (size_t sector = 0; sector < kIoAlignment; sector += kSectorBytes) {
      if (random.chance(share)) std::memcpy(&block[sector], &before[sector], kSectorBytes);
    }
  }
}

void ShardFile::flip_bit(uint64_t offset_bytes, Random& random) {
  // A data block's last four bytes mean nothing, and damage there would go unnoticed.
  blocks_.at(offset_bytes)[random.below(kIoAlignment - 4)] ^= 1U << random.below(8);
}

void ShardFile::flip_bit_anywhere(Random& random) {
  if (!blocks_.empty()) flip_bit(random.pick(blocks_).first, random);
}

void ShardFile::flip_bit_in_each_block(Random& random) {
  for (const auto& [offset_bytes, block] : blocks_) flip_bit(offset_bytes, random);
}

void ShardFile::overwrite(uint64_t offset_bytes, ConstBytes block) {
  std::ranges::copy(block, blocks_.at(offset_bytes).begin());
}

void ShardFile::overwrite_anywhere(ConstBytes blocks, Random& random) {
  if (blocks_.empty()) return;
  for (auto block = blocks_.find(random.pick(blocks_).first); block != blocks_.end() && !blocks.empty(); ++block) {
    std::memcpy(block->second.data(), blocks.data(), kIoAlignment);
    blocks = blocks.subspan(kIoAlignment);
  }
}

}  // namespace cairn::test
