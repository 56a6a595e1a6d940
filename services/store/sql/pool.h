#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "services/store/sql/connection.h"

namespace tactus::sql {

// Lends connections, which it opens as they are needed and replaces when they break. Safe from any thread.
class Pool {
 public:
  using Open = std::function<absl::StatusOr<std::unique_ptr<Connection>>()>;

  Pool(int size, Open open) : open_(std::move(open)), idle_(size) {}

  // Gives kUnavailable if none comes free in ten seconds.
  absl::Status Use(absl::FunctionRef<absl::Status(Connection&)> work);

 private:
  const Open open_;
  std::mutex mutex_;
  std::condition_variable returned_;
  // Null for one that is not open.
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace tactus::sql
