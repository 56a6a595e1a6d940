#pragma once

#include <functional>
#include <memory>
#include <thread>
#include <utility>

#include "grpc/grpc.h"
#include "grpcpp/completion_queue.h"

namespace tactus::rpc {

// A completion queue, and the thread that serves it. Every tag is a Handler.
class CompletionLoop {
 public:
  using Handler = std::function<void(bool ok)>;

  explicit CompletionLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue)
      : queue_(std::move(queue)), thread_([this] { Serve(); }) {}
  // Its server must have shut down, and no operation may start any more.
  ~CompletionLoop() {
    queue_->Shutdown();
    thread_.join();
  }

  grpc::ServerCompletionQueue* queue() const { return queue_.get(); }

  // Calls `start`, and then handles on this thread the first operation that completed inside it, if any: as a
  // rule the one that it started. That wakes no other thread, which would cost more than a small write does.
  template <class Fn>
  void StartAndHandle(Fn start) const {
    grpc_completion_queue_thread_local_cache_init(queue_->cq());
    start();
    void* tag = nullptr;
    int succeeded = 0;
    if (grpc_completion_queue_thread_local_cache_flush(queue_->cq(), &tag, &succeeded) == 0) return;
    bool ok = succeeded != 0;
    if (static_cast<grpc::internal::CompletionQueueTag*>(tag)->FinalizeResult(&tag, &ok)) Handle(tag, ok);
  }

 private:
  static void Handle(void* tag, bool ok) { (*static_cast<Handler*>(tag))(ok); }

  void Serve() const {
    void* tag = nullptr;
    for (bool ok = false; queue_->Next(&tag, &ok);) Handle(tag, ok);
  }

  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::thread thread_;
};

}  // namespace tactus::rpc
