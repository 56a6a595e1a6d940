#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace tactus {

template <class Signature>
class FunctionRef;

// A callable parameter that never allocates. It does not own its target, so do not store it.
template <class Return, class... Args>
class FunctionRef<Return(Args...)> {
 public:
  template <class Fn>
    requires std::is_invocable_r_v<Return, const Fn&, Args...>
  FunctionRef(const Fn& fn)
      : target_(std::addressof(fn)), call_([](const void* target, Args... args) -> Return {
          return (*static_cast<const Fn*>(target))(std::forward<Args>(args)...);
        }) {}

  Return operator()(Args... args) const { return call_(target_, std::forward<Args>(args)...); }

 private:
  const void* target_;
  Return (*call_)(const void*, Args...);
};

}  // namespace tactus
