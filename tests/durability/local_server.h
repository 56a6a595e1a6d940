#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <string>

#include "absl/strings/strip.h"
#include "google/protobuf/text_format.h"
#include "services/access/gate.h"
#include "services/host/test_game.h"
#include "services/rpc/dispatcher.h"
#include "services/rpc/handlers.h"
#include "services/store/faulty_store.h"
#include "services/store/test_support.h"

namespace tactus::testing {

// A server with all but gRPC, on a store that can be made to fail.
class LocalServer {
 public:
  explicit LocalServer(Store& store, const DurabilityOptions& options = {})
      : store_(store), options_(options) {}
  ~LocalServer() { Stop(); }

  absl::Status Start(const std::string& address = "local:1") {
    auto host = Host::Start(TestGame(), store_, clock_, metrics_, {.threads = 2, .durability = options_});
    if (!host.ok()) return host.status();
    host_ = *std::move(host);
    dispatcher_ = std::make_unique<rpc::Dispatcher>(*host_, metrics_, *gate_);
    return host_->Announce(address, [this](bool healthy) { healthy_ = healthy; });
  }
  void Stop() {
    if (host_ == nullptr) return;
    dispatcher_->Stop();
    host_->Shutdown().IgnoreError();
    dispatcher_ = nullptr;
    host_ = nullptr;
  }
  // Nothing more reaches the store. Any plan is gone afterwards.
  void Crash() {
    store_.SetPlan([](std::string_view) { return Fault::kFail; });
    Stop();
    store_.SetPlan(nullptr);
  }

  bool running() const { return host_ != nullptr; }
  bool healthy() const { return healthy_; }
  Host& host() { return *host_; }
  FaultyStore& store() { return store_; }
  std::string metrics() const { return metrics_.Text(); }

  // The request is in protobuf's text format.
  template <class Request, class Response>
  absl::StatusOr<Response> Call(absl::Status (*handler)(const rpc::Call&, const Request&, Response&),
                                const std::string& text) {
    Request request;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &request)) << text;
    Response response;
    const auto done = std::make_shared<std::promise<absl::Status>>();
    const std::string_view method = absl::StripSuffix(Request::descriptor()->name(), "Request");
    dispatcher_->Serve({method,
                        {},
                        request,
                        response,
                        [&](const rpc::Call& call) { return handler(call, request, response); },
                        [] { return false; },
                        [done](const absl::Status& status) { done->set_value(status); }});
    if (absl::Status status = done->get_future().get(); !status.ok()) return status;
    return response;
  }
  v1::World Get(const std::string& id = "w") {
    return Call(rpc::GetWorld, "name: 'worlds/" + id + "'").value();
  }

 private:
  FaultyStore store_;
  const DurabilityOptions options_;
  SteadyClock clock_;
  Metrics metrics_;
  const std::unique_ptr<Gate> gate_ = Gate::Open({}).value();
  std::atomic<bool> healthy_ = true;
  std::unique_ptr<Host> host_;
  std::unique_ptr<rpc::Dispatcher> dispatcher_;
};

// The start of a CreateWorldRequest for the world `w`.
inline std::string CreateText(std::string_view extra = "") {
  v1::CreateWorldRequest request;
  request.set_world_id("w");
  request.set_scene(TestSceneText(5, extra));
  std::string text;
  EXPECT_TRUE(google::protobuf::TextFormat::PrintToString(request, &text));
  return text;
}

}  // namespace tactus::testing
