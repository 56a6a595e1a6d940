#pragma once

#include <cstddef>

#include "sim/base/function_ref.h"

namespace tactus {

// Lends threads to a world, which has none of its own. Results never depend on it.
class Executor {
 public:
  virtual ~Executor() = default;

  // How many tasks can run at once.
  virtual size_t concurrency() const = 0;

  // Calls task(0) to task(count - 1), in any order and on any threads, and returns when all have.
  virtual void Run(size_t count, FunctionRef<void(size_t)> task) = 0;
};

}  // namespace tactus
