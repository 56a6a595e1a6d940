#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include "sim/ecs/schema/reflect.h"
#include "sim/ecs/world_core.h"

namespace tactus {

// One entity's variable-length component, open for change. It lasts as long as a reference to a
// component does. As with a vector, growing it moves its items. Growing past kMaxBufferItems stops the world.
template <class T>
class Buffer {
 public:
  Buffer(internal::WorldCore& core, internal::BufferHandle& handle) : core_(&core), handle_(&handle) {}

  size_t size() const { return handle_->size; }
  bool empty() const { return size() == 0; }
  T* begin() const {
    return reinterpret_cast<T*>(core_->storage().buffers().Write(*handle_, core_->storage().mark().stamp));
  }
  T* end() const { return begin() + size(); }

  // An index past the end stops the world.
  T& operator[](size_t index) const {
    if (index < size()) return begin()[index];
    return *static_cast<T*>(core_->FailMissing(
        TypeOf<T>(), Concat("a ", TypeOf<T>().name, " buffer of ", size(), " items has no index ", index)));
  }

  // By value, since the item may be one of this buffer's own.
  void Append(T item) const {
    if (core_->ResizeBuffer(*handle_, TypeOf<T>(), size() + 1)) std::construct_at(end() - 1, item);
  }
  // New items have their default value.
  void Resize(size_t new_size) const {
    const size_t kept = std::min(size(), new_size);
    if (core_->ResizeBuffer(*handle_, TypeOf<T>(), new_size))
      std::uninitialized_fill(begin() + kept, end(), T());
  }
  void Clear() const { handle_->size = 0; }
  // Both keep the order of the rest. An index past the end does nothing.
  void Erase(size_t index) const {
    if (index >= size()) return;
    std::copy(begin() + index + 1, end(), begin() + index);
    --handle_->size;
  }
  template <class Predicate>
  void EraseIf(Predicate predicate) const {
    handle_->size = static_cast<uint32_t>(std::remove_if(begin(), end(), predicate) - begin());
  }

 private:
  internal::WorldCore* core_;
  internal::BufferHandle* handle_;
};

}  // namespace tactus
