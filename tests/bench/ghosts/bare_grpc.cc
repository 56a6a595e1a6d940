#include "tests/bench/ghosts/bare_grpc.h"

#include <atomic>
#include <deque>
#include <utility>

#include "absl/log/check.h"
#include "grpcpp/generic/async_generic_service.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"

namespace tactus::bench {
namespace {

grpc::ByteBuffer Bytes(size_t count) {
  const grpc::Slice slice(std::string(count, 'x'));
  return {&slice, 1};
}

// The first message that it reads is the one that it writes at each tick.
class BareStream {
 public:
  using Handler = std::function<void(bool ok)>;

  BareStream(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue) {
    service.RequestCall(&context_, &stream_, &queue, &queue, &on_accepted_);
  }

  bool accepted() const { return accepted_; }
  void Tick() {
    tick_due_ = message_.Valid();
    Proceed();
  }

 private:
  void Proceed() {
    if (writing_ || !(echo_due_ || tick_due_)) return;
    writing_ = true;
    const bool echo = std::exchange(echo_due_, false);
    tick_due_ = tick_due_ && echo;
    stream_.Write(echo ? Bytes(kBarePingBytes) : message_, &on_written_);
  }

  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter stream_{&context_};
  grpc::ByteBuffer read_, message_;
  bool accepted_ = false, writing_ = false, echo_due_ = false, tick_due_ = false;
  Handler on_accepted_ = [this](bool ok) {
    accepted_ = ok;
    stream_.Read(&read_, &on_read_);
  };
  Handler on_read_ = [this](bool ok) {
    if (!ok) return;
    if (read_.Length() == kBarePingBytes) echo_due_ = true;
    if (!message_.Valid()) message_ = Bytes(read_.Length());
    stream_.Read(&read_, &on_read_);
    Proceed();
  };
  Handler on_written_ = [this](bool ok) {
    writing_ = !ok;
    Proceed();
  };
};

}  // namespace

void ServeBareGrpc(int tick_rate, const std::function<void(const std::string&)>& listening) {
  grpc::ServerBuilder builder;
  grpc::AsyncGenericService service;
  int port = 0;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.RegisterAsyncGenericService(&service);
  const std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  CHECK(server != nullptr);
  listening("127.0.0.1:" + std::to_string(port));

  std::deque<BareStream> streams;
  for (auto next_tick = std::chrono::system_clock::now();;) {
    if (streams.empty() || streams.back().accepted()) streams.emplace_back(service, *queue);
    void* tag = nullptr;
    bool ok = false;
    if (queue->AsyncNext(&tag, &ok, next_tick) == grpc::CompletionQueue::GOT_EVENT) {
      (*static_cast<BareStream::Handler*>(tag))(ok);
      continue;
    }
    for (BareStream& stream : streams) stream.Tick();
    next_tick += std::chrono::microseconds(1'000'000 / tick_rate);
  }
}

}  // namespace tactus::bench
