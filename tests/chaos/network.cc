#include "tests/chaos/network.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/rpc/unary_methods.h"
#include "tests/chaos/stream.h"

namespace tactus::chaos {
namespace {

using google::protobuf::Message;

// What both ends of a unary call share.
struct Exchange {
  const rpc::UnaryMethod& method;
  std::unique_ptr<Message> request;
  std::unique_ptr<Message> response;
  // When the server is told that the caller has given up.
  Duration cancelled_at = kForever;
  std::optional<absl::Status> status;
};

void Serve(Exchange& exchange, rpc::Dispatcher& dispatcher) {
  dispatcher.Serve({.method = exchange.method.name,
                    .request = *exchange.request,
                    .response = *exchange.response,
                    .handle =
                        [&](const rpc::Call& call) {
                          return exchange.method.handle(call, *exchange.request, *exchange.response);
                        },
                    .cancelled = [&] { return Now() >= exchange.cancelled_at; },
                    .reply =
                        [&](const absl::Status& status) {
                          if (exchange.status) Fail("a call was answered twice");
                          exchange.status = status;
                          WakeAll(&exchange);
                        }});
  while (!exchange.status) WaitOn(&exchange);
}

}  // namespace

class Network::Dialer final : public internal::Dialer {
 public:
  explicit Dialer(Network& network) : network_(network) {}

  TimeSpan Now() const override { return ClientTime(chaos::Now()); }
  void Sleep(std::chrono::milliseconds duration) override { chaos::Sleep(duration); }
  std::unique_ptr<internal::PlayStream> Dial(const std::string& redirect) override {
    Server& server = network_.cluster_.AtOrAny(redirect);
    return network_.streams_.emplace_back(std::make_shared<Stream>(network_.plan_, server))->Open();
  }
  uint64_t NewSeed() override { return Dice().Below(UINT32_MAX); }

 private:
  Network& network_;
};

std::unique_ptr<internal::Dialer> Network::NewDialer() { return std::make_unique<Dialer>(*this); }

Stream* Network::AnyStream() {
  std::erase_if(streams_, [](const std::shared_ptr<Stream>& stream) { return !stream->is_open(); });
  return streams_.empty() ? nullptr : streams_[Dice().Below(streams_.size())].get();
}

absl::Status Network::Call(Server& server, std::string_view method, const Message& request,
                           Message& response) {
  const auto exchange = std::make_shared<Exchange>(*rpc::FindUnaryMethod(absl::StrCat("tactus.v1.", method)),
                                                   std::unique_ptr<Message>(request.New()),
                                                   std::unique_ptr<Message>(response.New()));
  exchange->request->CopyFrom(request);
  const Duration deadline = Now() + Pick({1s, 8s});
  const Duration delay = OneIn(spoil_one_in_) ? UpTo(6s) : DrawDelay(plan_);
  Spawn(ThisProcess(), [exchange, delay, &server] {
    Sleep(delay);
    if (server.is_listening())
      return server.Accept([exchange](rpc::Dispatcher& dispatcher) { Serve(*exchange, dispatcher); });
    exchange->status = absl::UnavailableError("the connection was refused");
    WakeAll(exchange.get());
  });
  if (OneIn(spoil_one_in_)) {
    Sleep(UpTo(1s));
  } else if (WaitOn(exchange.get(), deadline)) {
    Sleep(DrawDelay(plan_));
    response.CopyFrom(*exchange->response);
    return *exchange->status;
  }
  exchange->cancelled_at = Now() + Pick({0s, 60s});
  return absl::DeadlineExceededError("no answer came");
}

}  // namespace tactus::chaos
