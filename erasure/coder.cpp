#include "erasure/coder.h"

#include <isa-l/erasure_code.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <utility>

#include "base/check.h"
#include "base/digest/cpu_features.h"

namespace cairn::erasure {
namespace {

// ISA-L expands each coefficient into a multiplication table of this size.
constexpr size_t kTableBytes = 32;

using Row = std::array<uint8_t, kMaxShards>;
using Square = std::array<uint8_t, kMaxShards * kMaxShards>;

// Sets each output to a weighted sum of the inputs. ISA-L lacks const, but writes only to the outputs' bytes.
void combine(const uint8_t* tables, std::span<const uint8_t* const> inputs, std::span<uint8_t* const> outputs,
             size_t bytes) {
  CAIRN_CHECK(std::in_range<int>(bytes));
  if (outputs.empty() || bytes == 0) return;
  ec_encode_data(static_cast<int>(bytes), static_cast<int>(inputs.size()), static_cast<int>(outputs.size()),
                 const_cast<uint8_t*>(tables), const_cast<uint8_t**>(inputs.data()),
                 const_cast<uint8_t**>(outputs.data()));
  clear_upper_vector_halves();
}

// The weight of each source in `target`. Inverting the sources' rows leads back to the data, and the target's row
// leads on from there.
Row weights_of(const Coder& coder, std::span<const Coder::Source> sources, int target) {
  const size_t k = sources.size();
  Square to_sources;
  for (size_t i = 0; i < k; ++i) std::ranges::copy(coder.row(sources[i].shard), &to_sources[i * k]);

  // With a Cauchy matrix any k different rows are independent, so this fails only if a source is repeated.
  Square to_data;
  CAIRN_CHECK(gf_invert_matrix(to_sources.data(), to_data.data(), static_cast<int>(k)) == 0);

  const ConstBytes to_target = coder.row(target);
  Row weights{};
  for (size_t data = 0; data < k; ++data) {
    for (size_t i = 0; i < k; ++i) weights[i] ^= gf_mul(to_target[data], to_data[data * k + i]);
  }
  return weights;
}

}  // namespace

const Coder& Coder::of(Code code) {
  struct Slot {
    std::once_flag made;
    std::optional<Coder> coder;
  };
  // Never destroyed, since another thread may still be coding while the process exits.
  [[clang::no_destroy]] static std::array<std::array<Slot, kMaxShards>, kMaxShards> slots;

  CAIRN_CHECK(code.is_valid());
  Slot& slot = slots[code.data_shards - 1][code.parity_shards];
  std::call_once(slot.made, [&] { slot.coder = Coder(code); });
  return *slot.coder;
}

Coder::Coder(Code code) : code_(code) {
  const size_t k = code.data_shards;
  matrix_.resize(k * code.shards());
  parity_tables_.resize(k * code.parity_shards * kTableBytes);
  gf_gen_cauchy1_matrix(matrix_.data(), code.shards(), code.data_shards);
  ec_init_tables(code.data_shards, code.parity_shards, matrix_.data() + k * k, parity_tables_.data());
}

void Coder::encode(std::span<const uint8_t* const> data, std::span<uint8_t* const> parity, size_t bytes) const {
  CAIRN_CHECK(std::ssize(data) == code_.data_shards && std::ssize(parity) == code_.parity_shards);
  combine(parity_tables_.data(), data, parity, bytes);
}

void Coder::rebuild(std::span<const Source> sources, int target, MutableBytes out) const {
  CAIRN_CHECK(std::ssize(sources) == code_.data_shards);
  Row weights = weights_of(*this, sources, target);
  std::array<uint8_t, kMaxShards * kTableBytes> tables;
  ec_init_tables(code_.data_shards, 1, weights.data(), tables.data());

  std::array<const uint8_t*, kMaxShards> inputs;
  std::ranges::transform(sources, inputs.begin(), &Source::bytes);
  combine(tables.data(), {inputs.data(), sources.size()}, std::array{out.data()}, out.size());
}

ConstBytes Coder::row(int shard) const {
  CAIRN_CHECK(shard >= 0 && shard < code_.shards());
  const size_t k = code_.data_shards;
  return ConstBytes(matrix_).subspan(shard * k, k);
}

}  // namespace cairn::erasure
