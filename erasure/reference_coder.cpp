#include "erasure/reference_coder.h"

#include <jerasure.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <vector>

#include "base/bytes.h"
#include "base/check.h"
#include "erasure/coder.h"

namespace cairn::erasure {
namespace {

constexpr int kSymbolBits = 8;
constexpr size_t kPieceBytes = 4_KiB;

// Jerasure wants its buffers aligned alike and a whole number of words long, so shards are copied through these.
struct alignas(64) Piece {
  std::array<char, kPieceBytes> bytes;
};

void encode_pieces(Code code, std::span<int> coefficients, std::span<Piece> pieces) {
  std::array<char*, kMaxShards> buffers{};
  std::ranges::transform(pieces, buffers.begin(), [](Piece& piece) { return piece.bytes.data(); });

  // Jerasure keeps its fields and its statistics in unguarded globals.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  jerasure_matrix_encode(code.data_shards, code.parity_shards, kSymbolBits, coefficients.data(), buffers.data(),
                         buffers.data() + code.data_shards, kPieceBytes);
}

}  // namespace

void reference_encode(Code code, std::span<const uint8_t* const> data, std::span<uint8_t* const> parity, size_t bytes) {
  CAIRN_CHECK(std::ssize(data) == code.data_shards && std::ssize(parity) == code.parity_shards);
  std::vector<int> coefficients;
  for (int shard = code.data_shards; shard < code.shards(); ++shard) {
    std::ranges::copy(Coder::of(code).row(shard), std::back_inserter(coefficients));
  }

  std::vector<Piece> pieces(code.shards());
  for (size_t offset = 0; offset < bytes; offset += kPieceBytes) {
    const size_t length = std::min(kPieceBytes, bytes - offset);
    for (size_t i = 0; i < data.size(); ++i) std::memcpy(&pieces[i], data[i] + offset, length);
    encode_pieces(code, coefficients, pieces);
    for (size_t i = 0; i < parity.size(); ++i) std::memcpy(parity[i] + offset, &pieces[data.size() + i], length);
  }
}

}  // namespace cairn::erasure
