#include "services/store/sql/pool.h"

#include <chrono>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace tactus::sql {

absl::Status Pool::Use(absl::FunctionRef<absl::Status(Connection&)> work) {
  std::unique_lock lock(mutex_);
  if (!returned_.wait_for(lock, std::chrono::seconds(10), [&] { return !idle_.empty(); }))
    return absl::UnavailableError("the store is stalled: earlier calls have not finished in 10 s");
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  const absl::Cleanup give_back = [&] {
    lock.lock();
    idle_.push_back(std::move(connection));
    returned_.notify_one();
  };
  if (connection == nullptr || !connection->IsUsable()) {
    connection = nullptr;
    ASSIGN_OR_RETURN(connection, open_());
  }
  return work(*connection);
}

}  // namespace tactus::sql
