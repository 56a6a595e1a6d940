#include "services/cli/websocket_dialer.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "clients/c/websocket/websocket.h"
#include "common/address.h"
#include "services/base/status.h"
#include "services/cli/command.h"
#include "services/cli/escape.h"
#include "services/cli/flags.h"
#include "services/cli/output.h"
#include "sim/netplay/wire/play_codec.h"

namespace tactus::cli {
namespace {

using std::chrono::milliseconds;

// From the socket's last message.
absl::Status ReadEnding(std::string_view text) {
  const Json ending = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!ending.is_object() || !ending.value("code", Json()).is_number() ||
      !ending.value("message", Json()).is_string())
    return absl::DataLossError("the server sent text that is not a status");
  return {ending["code"].get<absl::StatusCode>(), ending["message"].get<std::string>()};
}

class WebSocketStream final : public internal::PlayStream {
 public:
  explicit WebSocketStream(capi::WebSocketOptions options)
      : socket_(capi::OpenWebSocket(std::move(options))) {}

  Received Take() override {
    Received received;
    if (socket_ == nullptr) return {.end = absl::CancelledError("the stream was cancelled")};
    std::vector<capi::WebSocket::Message> messages;
    const std::optional<Status> closed = socket_->Take(messages);
    const auto taken = std::chrono::steady_clock::now();
    const TimeSpan now = internal::SteadyNow();
    for (const capi::WebSocket::Message& message : messages) {
      const TimeSpan age =
          TimeSpan::Milliseconds((taken - message.arrived) / std::chrono::microseconds(1)) / 1000;
      if (!end_) Read(message, now - age, received);
    }
    if (closed && !end_) end_ = ToAbsl(*closed);
    received.end = end_;
    return received;
  }

  // As a page does, it looks once a frame.
  void Wait(milliseconds timeout) override {
    std::this_thread::sleep_for(std::min(timeout, milliseconds(16)));
  }
  bool CanSend() const override { return socket_ != nullptr && socket_->CanSend(); }

  void Send(std::vector<netplay::ClientMessage> batch) override {
    for (const netplay::ClientMessage& message : batch) {
      std::string bytes;
      netplay::EncodeRequest(message, bytes);
      bytes_sent_ += bytes.size();
      socket_->Send(std::move(bytes));
    }
  }

  absl::Status Close(milliseconds timeout) override { return ToAbsl(socket_->Leave(timeout)); }
  void Cancel() override { socket_ = nullptr; }
  uint64_t bytes_received() const override { return bytes_received_; }
  uint64_t bytes_sent() const override { return bytes_sent_; }

 private:
  void Read(const capi::WebSocket::Message& message, TimeSpan arrived, Received& received) {
    if (message.is_text) {
      end_ = ReadEnding(message.bytes);
      return;
    }
    bytes_received_ += message.bytes.size();
    Result<std::optional<netplay::ServerMessage>> decoded = netplay::DecodeResponse(message.bytes);
    if (!decoded.ok()) {
      end_ = ToAbsl(decoded.status());
    } else if (*decoded) {
      received.arrivals.push_back({**std::move(decoded), arrived});
    }
  }

  // Null once it is cancelled.
  std::unique_ptr<capi::WebSocket> socket_;
  std::optional<absl::Status> end_;
  uint64_t bytes_received_ = 0;
  uint64_t bytes_sent_ = 0;
};

class WebPortDialer final : public internal::RealDialer {
 public:
  explicit WebPortDialer(capi::WebSocketOptions options) : options_(std::move(options)) {}

  std::unique_ptr<internal::PlayStream> Dial(const std::string& /*redirect*/) override {
    return std::make_unique<WebSocketStream>(options_);
  }

 private:
  const capi::WebSocketOptions options_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<internal::Dialer>> WebSocketDialer(const std::string& address,
                                                                  const Credentials& credentials) {
  ASSIGN_OR_RETURN(const std::string_view host, HostOf("--server", address));
  const std::optional<TlsOptions>& tls = credentials.tls;
  if (tls && (!tls->certificate_chain.empty() || !tls->server_name.empty()))
    return UsageError("--transport websocket takes no client certificate and no other name for the server");
  if (!credentials.token.empty() && !tls && !credentials.allow_plain_text_token && !IsLoopback(host)) {
    return absl::FailedPreconditionError(
        absl::StrCat("a token would go to ", Quote(address), " in plain text, so it was not sent; use TLS"));
  }
  return std::make_unique<WebPortDialer>(
      capi::WebSocketOptions{.tls = tls.has_value(),
                             .host = std::string(absl::StripSuffix(absl::StripPrefix(host, "["), "]")),
                             .port = address.substr(host.size() + 1),
                             .path = "/tactus.v1.PlayService/Play",
                             .token = credentials.token,
                             .authorities = tls ? tls->authorities : ""});
}

}  // namespace tactus::cli
