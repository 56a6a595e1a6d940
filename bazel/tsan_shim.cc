// ThreadSanitizer cannot see into the prebuilt absl::Mutex. These definitions interpose on it, in
// our code and inside gRPC, and report its happens-before edges. x86-64 only.
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#include <cstdint>
#include <cstdlib>
#include <memory>

#define ABSL_NAMESPACE "_ZN4absl12lts_20260107"  // Changes with the Abseil version.
#define KERNEL_TIMEOUT "NS0_24synchronization_internal13KernelTimeoutE"
#define ACQUIRE __tsan_acquire(mutex)
#define RELEASE __tsan_release(mutex)

// A void function is forwarded as one that returns an ignored byte. The pointer is not a guarded
// static, since the guard would add a happens-before edge of its own.
#define INTERPOSE(name, symbol, parameters, arguments, before, after)                   \
  uint8_t name parameters __asm__(ABSL_NAMESPACE symbol);                               \
  uint8_t name parameters {                                                             \
    static uint8_t(*cached) parameters;                                                 \
    auto real = __atomic_load_n(&cached, __ATOMIC_RELAXED);                             \
    if (real == nullptr) {                                                              \
      real = reinterpret_cast<decltype(real)>(dlsym(RTLD_NEXT, ABSL_NAMESPACE symbol)); \
      if (real == nullptr) std::abort();                                                \
      __atomic_store_n(&cached, real, __ATOMIC_RELAXED);                                \
    }                                                                                   \
    before;                                                                             \
    const uint8_t result = real arguments;                                              \
    after;                                                                              \
    return result;                                                                      \
  }

// clang-format off
INTERPOSE(Lock, "5Mutex4lockEv", (void* mutex), (mutex), , ACQUIRE)
INTERPOSE(Unlock, "5Mutex6unlockEv", (void* mutex), (mutex), RELEASE, )
INTERPOSE(LockShared, "5Mutex11lock_sharedEv", (void* mutex), (mutex), , ACQUIRE)
INTERPOSE(UnlockShared, "5Mutex13unlock_sharedEv", (void* mutex), (mutex), RELEASE, )
INTERPOSE(TryLock, "5Mutex8try_lockEv", (void* mutex), (mutex), , if (result) ACQUIRE)
INTERPOSE(TryLockShared, "5Mutex15try_lock_sharedEv", (void* mutex), (mutex), , if (result) ACQUIRE)
INTERPOSE(Await, "5Mutex11AwaitCommonERKNS0_9ConditionE" KERNEL_TIMEOUT,
          (void* mutex, void* condition, uint64_t timeout), (mutex, condition, timeout), RELEASE, ACQUIRE)
INTERPOSE(LockWhen, "5Mutex14LockWhenCommonERKNS0_9ConditionE" KERNEL_TIMEOUT "b",
          (void* mutex, void* condition, uint64_t timeout, bool write), (mutex, condition, timeout, write), , ACQUIRE)
INTERPOSE(Wait, "7CondVar10WaitCommonEPNS0_5MutexE" KERNEL_TIMEOUT,
          (void* variable, void* mutex, uint64_t timeout), (variable, mutex, timeout), RELEASE, ACQUIRE)
// clang-format on

// Starting a batch happens before its completion. deps.bzl patches the callbacks to acquire, and the
// functions below do so for a completion queue.
extern "C" int grpc_call_start_batch(void* call, const void* ops, size_t count, void* tag, void* reserved) {
  static const auto real =
      reinterpret_cast<decltype(&grpc_call_start_batch)>(dlsym(RTLD_NEXT, "grpc_call_start_batch"));
  __tsan_release(tag);
  return real(call, ops, count, tag, reserved);
}

// As grpc_event and gpr_timespec.
struct Event {
  int type, success;
  void* tag;
};
struct Deadline {
  int64_t seconds;
  int32_t nanoseconds, clock;
};

extern "C" Event grpc_completion_queue_next(void* queue, Deadline deadline, void* reserved) {
  constexpr int kOpComplete = 2;
  static const auto real =
      reinterpret_cast<decltype(&grpc_completion_queue_next)>(dlsym(RTLD_NEXT, "grpc_completion_queue_next"));
  const Event event = real(queue, deadline, reserved);
  if (event.type == kOpComplete) __tsan_acquire(event.tag);
  return event;
}

extern "C" int grpc_completion_queue_thread_local_cache_flush(void* queue, void** tag, int* ok) {
  static const auto real = reinterpret_cast<decltype(&grpc_completion_queue_thread_local_cache_flush)>(
      dlsym(RTLD_NEXT, "grpc_completion_queue_thread_local_cache_flush"));
  const int found = real(queue, tag, ok);
  if (found != 0) __tsan_acquire(*tag);
  return found;
}

// Asking for a call happens before it arrives.
extern "C" int grpc_server_request_registered_call(void* server, void* method, void* call, void* deadline,
                                                   void* metadata, void* payload, void* call_queue,
                                                   void* queue, void* tag) {
  static const auto real = reinterpret_cast<decltype(&grpc_server_request_registered_call)>(
      dlsym(RTLD_NEXT, "grpc_server_request_registered_call"));
  __tsan_release(tag);
  return real(server, method, call, deadline, metadata, payload, call_queue, queue, tag);
}

// As grpc_slice.
struct Slice {
  void* words[4];
};

// Making a slice happens before its last reference goes.
extern "C" Slice grpc_slice_new_with_user_data(void* bytes, size_t size, void (*destroy)(void*),
                                               void* owner) {
  static const auto real = reinterpret_cast<decltype(&grpc_slice_new_with_user_data)>(
      dlsym(RTLD_NEXT, "grpc_slice_new_with_user_data"));
  struct Ending {
    void (*destroy)(void*);
    void* owner;
  };
  auto* const ending = new Ending{destroy, owner};
  __tsan_release(ending);
  const auto end = [](void* address) {
    __tsan_acquire(address);
    const std::unique_ptr<Ending> own(static_cast<Ending*>(address));
    own->destroy(own->owner);
  };
  return real(bytes, size, end, ending);
}

// gRPC stops its threads in the background, so a process can exit before one is joined. Ours are
// std::threads, which cannot leak.
extern "C" const char* __tsan_default_options() {
  return "ignore_noninstrumented_modules=1 atexit_sleep_ms=0 report_thread_leaks=0";
}
