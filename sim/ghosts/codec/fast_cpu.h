#pragma once

namespace tactus::internal {

#if defined(__x86_64__) && defined(__GNUC__) && !defined(TACTUS_NO_SIMD)

// For a function that RunFast's callable calls, and that is too large to be inlined unasked.
#define TACTUS_INLINE_INTO_FAST [[gnu::always_inline]] inline

template <class Fn>
[[gnu::target("avx2,bmi,bmi2,lzcnt"), gnu::flatten]] void RunWithAvx2(const Fn& fn) {
  fn();
}

// Runs a second copy of fn, and of all that it inlines, if the machine has AVX2. It is the same integer
// code, so the result is the same.
template <class Fn>
void RunFast(const Fn& fn) {
  // Every processor that has these two has the other two.
  __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? RunWithAvx2(fn) : fn();
}

#else

#define TACTUS_INLINE_INTO_FAST inline

template <class Fn>
void RunFast(const Fn& fn) {
  fn();
}

#endif

}  // namespace tactus::internal
