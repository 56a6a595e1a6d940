#pragma once

#if defined(__x86_64__) && defined(__GNUC__) && !defined(TACTUS_NO_SIMD)
#define TACTUS_HAS_FAST_COPY
#include <cpuid.h>
#endif

namespace tactus::internal {

#ifdef TACTUS_HAS_FAST_COPY

// For a function that RunFast's callable calls, and that is too large to be inlined unasked.
#define TACTUS_INLINE_INTO_FAST [[gnu::always_inline]] inline

// Whether the processor has AVX2 and BMI2, and the system saves their registers. Every such processor has BMI
// and LZCNT too. __builtin_cpu_supports would need a run-time library that zig's and Microsoft's lack.
inline bool HasAvx2() {
  constexpr unsigned kVectorRegisters = 0b110;
  unsigned a = 0, b = 0, c = 0, d = 0;
  if (!__get_cpuid(1, &a, &b, &c, &d) || (c & bit_OSXSAVE) == 0) return false;
  asm volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  if ((a & kVectorRegisters) != kVectorRegisters) return false;
  return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2) != 0 && (b & bit_BMI2) != 0;
}

// Code that runs before this is initialised sees false, and takes the plain copy.
inline const bool kHasAvx2 = HasAvx2();

template <class Fn>
[[gnu::target("avx2,bmi,bmi2,lzcnt"), gnu::flatten]] void RunWithAvx2(const Fn& fn) {
  fn();
}

// Runs a second copy of fn, and of all that it inlines, if the machine has AVX2. It is the same integer
// code, so the result is the same.
template <class Fn>
void RunFast(const Fn& fn) {
  kHasAvx2 ? RunWithAvx2(fn) : fn();
}

#else

#define TACTUS_INLINE_INTO_FAST inline

template <class Fn>
void RunFast(const Fn& fn) {
  fn();
}

#endif

}  // namespace tactus::internal
