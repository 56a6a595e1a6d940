#pragma once

#include <chrono>
#include <thread>

#include "absl/container/flat_hash_set.h"
#include "boost/asio/executor_work_guard.hpp"
#include "boost/asio/io_context.hpp"

namespace tactus::web {

class Socket;

using Deadline = std::chrono::steady_clock::time_point;
using Executor = boost::asio::io_context::executor_type;

// A thread, and the sockets that only it touches. Stop it and join it before it is destroyed.
class Loop {
 public:
  Executor executor() { return context_.get_executor(); }

  // From any thread. Closes idle sockets now, and the rest at the deadline.
  void Stop(Deadline deadline);
  // Returns once every socket has gone.
  void Join() { thread_.join(); }

 private:
  friend class Socket;

  boost::asio::io_context context_{1};
  boost::asio::executor_work_guard<Executor> until_stopped_{executor()};
  absl::flat_hash_set<Socket*> sockets_;
  Deadline stop_deadline_ = Deadline::max();
  std::thread thread_{[this] { context_.run(); }};
};

}  // namespace tactus::web
