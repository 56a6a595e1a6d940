#include "clients/cpp/relay_client.h"

#include <utility>

#include "clients/cpp/link.h"
#include "common/status.h"

namespace tactus {
namespace {

netplay::SessionOptions SessionOptionsOf(const RelayOptions& options, const ConnectOptions& connect) {
  netplay::SessionOptions session{.world = options.world,
                                  .player = options.player,
                                  .team = options.team,
                                  .mode = ClientMode::kRelay,
                                  .resume_token = options.resume_token};
  internal::Link::Prepare(session, connect);
  return session;
}

}  // namespace

absl::StatusOr<std::unique_ptr<RelayClient>> RelayClient::Connect(const std::string& address,
                                                                  const RelayOptions& options,
                                                                  const ConnectOptions& connect) {
  auto client =
      std::make_unique<RelayClient>(internal::GrpcDialer(address, connect.credentials), options, connect);
  RETURN_IF_ERROR(client->link_->AwaitFirstState());
  return client;
}

RelayClient::RelayClient(std::unique_ptr<internal::Dialer> dialer, const RelayOptions& options,
                         const ConnectOptions& connect)
    : session_(SessionOptionsOf(options, connect), options.paced),
      link_(std::make_unique<internal::Link>(session_, std::move(dialer), connect)) {}

RelayClient::~RelayClient() = default;

absl::StatusOr<netplay::RelayNews> RelayClient::Update() {
  RETURN_IF_ERROR(link_->Update());
  return session_.TakeRelayNews();
}

void RelayClient::Wait(std::chrono::milliseconds timeout) { link_->Wait(timeout); }
absl::Status RelayClient::Close() { return link_->Close(); }
bool RelayClient::connected() const { return link_->connected(); }
ClientStats RelayClient::stats() const { return link_->stats(); }

absl::Status RelayClient::SendInput(std::string_view bytes) { return Sent(session_.SetInput(bytes)); }

absl::Status RelayClient::SendChecksum(int64_t tick, uint64_t value) {
  return Sent(session_.SendChecksum(tick, value));
}

absl::Status RelayClient::UploadState(int64_t tick, std::string state) {
  return Sent(session_.UploadState(tick, std::move(state)));
}

absl::Status RelayClient::Sent(const Status& status) {
  RETURN_IF_ERROR(link_->status());
  link_->Flush();
  return ToAbsl(status);
}

}  // namespace tactus
