// Overrides the compiler's choice of what to inline. Put either before a member function of a hot loop.
#pragma once

#ifdef _MSC_VER
#define TACTUS_ALWAYS_INLINE __forceinline
#define TACTUS_NEVER_INLINE __declspec(noinline)
#define TACTUS_FLATTEN
#else
#define TACTUS_ALWAYS_INLINE [[gnu::always_inline]]
#define TACTUS_NEVER_INLINE [[gnu::noinline]]
// Inlines all that the function calls, even in a build for size.
#define TACTUS_FLATTEN [[gnu::flatten]]
#endif
