#include "base/digest/cpu_features.h"

#ifndef __x86_64__
#include <sys/auxv.h>
#endif

namespace cairn {

#ifdef __x86_64__

bool cpu_has(CpuFeature feature) {
  switch (feature) {
    case CpuFeature::baseline:
      return true;
    case CpuFeature::avx2:
      return __builtin_cpu_supports("avx2");
    case CpuFeature::avx512:
      return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
    case CpuFeature::carry_less_multiply:
      return __builtin_cpu_supports("pclmul");
    case CpuFeature::carry_less_multiply_wide:
      return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("vpclmulqdq");
  }
  return false;
}

void clear_upper_vector_halves() {
  // This function is not compiled for AVX, so it keeps nothing of its own there.
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
}

#else

bool cpu_has(CpuFeature feature) {
  if (feature == CpuFeature::carry_less_multiply) return (getauxval(AT_HWCAP) & HWCAP_PMULL) != 0;
  return feature == CpuFeature::baseline;
}

void clear_upper_vector_halves() {}

#endif

}  // namespace cairn
