#include "sim/ecs/testing/allocation_counter.h"

#include <cstdlib>
#include <new>

namespace {

thread_local size_t allocations = 0;

}  // namespace

#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)

// A sanitizer has its own operator new, which calls this.
extern "C" void __sanitizer_malloc_hook(const volatile void*, size_t) { ++allocations; }

#else

// The standard library builds the other forms on these.
void* operator new(size_t size, std::align_val_t alignment) {
  ++allocations;
  void* memory = nullptr;
  if (posix_memalign(&memory, static_cast<size_t>(alignment), size) != 0) throw std::bad_alloc();
  return memory;
}
void* operator new(size_t size) { return operator new(size, std::align_val_t{alignof(std::max_align_t)}); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }

#endif

namespace tactus::test {

size_t CountAllocations(FunctionRef<void()> work) {
  const size_t before = allocations;
  work();
  return allocations - before;
}

}  // namespace tactus::test
