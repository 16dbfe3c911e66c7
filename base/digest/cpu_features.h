// Which optional instructions this CPU has, so that one binary runs everywhere. Any thread may call these.
#pragma once

namespace cairn {

enum class CpuFeature {
  baseline,                  // what every x86-64 or AArch64 has
  avx2,                      //
  avx512,                    //
  carry_less_multiply,       // PCLMULQDQ, or PMULL on AArch64
  carry_less_multiply_wide,  // VPCLMULQDQ on AVX-512 registers
};

bool cpu_has(CpuFeature feature);

// Call this after ISA-L, whose routines can return with the upper halves of the vector registers in use. Until those
// are cleared, Intel CPUs slow down every SSE instruction, which is what the compiler and SHA-256 use.
void clear_upper_vector_halves();

}  // namespace cairn
