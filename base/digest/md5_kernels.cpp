#include "base/digest/md5_kernels.h"

#include <array>

#include "base/digest/md5_rounds.h"

namespace cairn {
namespace {

using md5_rounds::Rounds;
using vector_lanes::compress;

template <size_t Ways>
void compress_scalar(std::span<const HashLane> lanes, size_t blocks) {
  compress<Rounds, uint32_t, Ways>(lanes, blocks);
}

// SSE2 or NEON.
template <size_t Ways>
void compress_portable(std::span<const HashLane> lanes, size_t blocks) {
  compress<Rounds, vector_lanes::Vector4, Ways>(lanes, blocks);
}

#ifdef __x86_64__
template <size_t Ways>
[[gnu::target("avx2")]] void compress_avx2(std::span<const HashLane> lanes, size_t blocks) {
  compress<Rounds, vector_lanes::Vector8, Ways>(lanes, blocks);
}

[[gnu::target("avx512f"), clang::min_vector_width(512)]] void compress_avx512(std::span<const HashLane> lanes,
                                                                              size_t blocks) {
  compress<Rounds, vector_lanes::Vector16, 1>(lanes, blocks);
}
#endif

// Ordered by measurement on Zen 5, where a vector instruction takes twice as long as a scalar one. Scalars win until
// their states no longer fit in the registers.
constexpr std::array kMd5Kernels{
    Md5Kernel{"scalar_1", CpuFeature::baseline, 1, compress_scalar<1>},
    Md5Kernel{"scalar_2", CpuFeature::baseline, 2, compress_scalar<2>},
    Md5Kernel{"scalar_3", CpuFeature::baseline, 3, compress_scalar<3>},
    Md5Kernel{"scalar_4", CpuFeature::baseline, 4, compress_scalar<4>},
#ifdef __x86_64__
    Md5Kernel{"avx512_16", CpuFeature::avx512, 16, compress_avx512},
    Md5Kernel{"avx2_8", CpuFeature::avx2, 8, compress_avx2<1>},
    Md5Kernel{"avx2_16", CpuFeature::avx2, 16, compress_avx2<2>},
#endif
    Md5Kernel{"portable_8", CpuFeature::baseline, 8, compress_portable<2>},
    Md5Kernel{"portable_16", CpuFeature::baseline, 16, compress_portable<4>},
};

static_assert(kMd5Kernels.back().needs == CpuFeature::baseline && kMd5Kernels.back().max_lanes == kMaxHashLanes);

}  // namespace

std::span<const Md5Kernel> md5_kernels() { return kMd5Kernels; }

}  // namespace cairn
