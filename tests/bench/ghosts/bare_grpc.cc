#include "tests/bench/ghosts/bare_grpc.h"

#include <atomic>
#include <deque>
#include <future>
#include <utility>

#include "absl/log/check.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/generic/async_generic_service.h"
#include "grpcpp/generic/generic_stub.h"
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

class Reader final : public BareClient, grpc::ClientBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  Reader(const std::shared_ptr<grpc::Channel>& channel, size_t message_bytes,
         std::chrono::nanoseconds ping_interval)
      : stub_(channel), ping_interval_(ping_interval), written_(Bytes(message_bytes)) {
    stub_.PrepareBidiStreamingCall(&context_, "/bare/Play", {}, this);
    AddHold();
    StartWrite(&written_);
    StartRead(&read_);
    StartCall();
  }
  ~Reader() override {
    context_.TryCancel();
    RemoveHold();
    done_.wait();
  }

  void Update() override {
    if (std::chrono::steady_clock::now() < next_ping_ || writing_.exchange(true)) return;
    next_ping_ += ping_interval_;
    written_ = Bytes(kBarePingBytes);
    StartWrite(&written_);
  }
  uint64_t messages() const override { return messages_; }

 private:
  void OnWriteDone(bool ok) override { writing_ = !ok; }
  void OnReadDone(bool ok) override {
    if (!ok) return;
    if (read_.Length() != kBarePingBytes) ++messages_;
    StartRead(&read_);
  }
  void OnDone(const grpc::Status&) override { std::promise<void>(std::move(done_setter_)).set_value(); }

  grpc::GenericStub stub_;
  const std::chrono::nanoseconds ping_interval_;
  std::chrono::steady_clock::time_point next_ping_ = std::chrono::steady_clock::now();
  grpc::ClientContext context_;
  grpc::ByteBuffer written_, read_;
  std::atomic<bool> writing_ = true;
  std::atomic<uint64_t> messages_ = 0;
  std::promise<void> done_setter_;
  std::future<void> done_ = done_setter_.get_future();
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

std::unique_ptr<BareClient> BareClient::Connect(const std::string& address, size_t message_bytes,
                                                std::chrono::nanoseconds ping_interval) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // As clients/cpp has them.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 2 << 20);
  return std::make_unique<Reader>(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments), message_bytes,
      ping_interval);
}

}  // namespace tactus::bench
