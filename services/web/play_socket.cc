#include "services/web/play_socket.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "boost/asio/post.hpp"
#include "boost/beast/core/flat_buffer.hpp"
#include "boost/beast/http/empty_body.hpp"
#include "boost/beast/websocket/stream.hpp"
#include "services/host/connection.h"
#include "services/rpc/play_messages.h"

namespace tactus::web {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using netplay::EndReason;

constexpr std::string_view kProtocol = "tactus.v1";
constexpr std::string_view kTokenPrefix = "bearer.";

std::vector<std::string_view> OfferedProtocols(const Request& request) {
  return absl::StrSplit(request.Header("sec-websocket-protocol"), absl::ByAnyChar(", \t"), absl::SkipEmpty());
}

// A browser can set no header on a WebSocket but its subprotocols.
AccessHeaders AccessOf(const Request& request) {
  for (std::string_view offer : OfferedProtocols(request)) {
    if (absl::ConsumePrefix(&offer, kTokenPrefix)) return {std::string(offer), request.access.proxy_sign};
  }
  return request.access;
}

// Its pending handlers own it, and so does its stream until Finish. Only the methods of Transport run on
// other threads than its loop's.
class PlaySocket final : public Transport, public std::enable_shared_from_this<PlaySocket> {
 public:
  PlaySocket(Site& site, std::shared_ptr<Socket> socket) : site_(site), socket_(std::move(socket)) {}

  void Accept(const Request& request) {
    const std::chrono::milliseconds timeout = site_.options.peer_timeout;
    // It pings after half of the idle time.
    stream_.set_option(websocket::stream_base::timeout{timeout, 2 * timeout, /*keep_alive_pings=*/true});
    stream_.set_option(websocket::stream_base::decorator([](websocket::response_type& response) {
      response.set(http::field::sec_websocket_protocol, kProtocol);
      response.set(http::field::server, "tactus");
    }));
    stream_.auto_fragment(false);
    stream_.binary(true);
    // Beast would close on a long message without saying why. ReadPart has the limit.
    stream_.read_message_max(0);
    stream_.control_callback([this](websocket::frame_type type, std::string_view /*payload*/) {
      if (type == websocket::frame_type::close) OnCloseFrame();
    });
    http::request<http::empty_body> upgrade(http::verb::get, kPlayPath, 11);
    for (const auto& [name, value] : request.headers) upgrade.set(name, value);
    socket_->KeepOpen();
    stream_.async_accept(upgrade, [self = shared_from_this(), access = AccessOf(request)](IoError error) {
      if (!error) self->Open(access);
    });
  }

  Carrier carrier() const override { return Carrier::kWebSocket; }

  void Read() override {
    OnLoop([this] { ReadPart(); });
  }
  void Write(netplay::ServerMessage message) override {
    const bool is_snapshot = std::holds_alternative<netplay::SnapshotPart>(message);
    OnLoop([this, bytes = rpc::WritePlayResponse(std::move(message)), is_snapshot]() mutable {
      Send(std::move(bytes), is_snapshot);
    });
  }
  void Abort() override {
    OnLoop([this] { socket_->Close(); });
  }
  void Finish(const absl::Status& status) override {
    OnLoop([this, status] { Close(status); });
  }

 private:
  // What is still on its way there when the stream finishes is dropped.
  template <class Fn>
  void OnLoop(Fn work) {
    const Executor executor = socket_->loop().executor();
    asio::post(executor, [self = shared_from_this(), work = std::move(work)]() mutable {
      if (self->connection_ != nullptr) work();
    });
  }

  void Open(const AccessHeaders& access) {
    until_finished_.emplace(shared_from_this(), asio::make_work_guard(socket_->loop().executor()));
    connection_ = site_.dispatcher.Connect(*this, access);
    site_.dispatcher.OpenStream(connection_);
  }

  void ReadPart() {
    const size_t room = rpc::kMaxPlayRequestBytes + 1 - incoming_.size();
    const auto buffer = incoming_.prepare(std::min(room, stream_.read_size_hint()));
    stream_.async_read_some(buffer, [self = shared_from_this()](IoError error, size_t bytes) {
      self->incoming_.commit(bytes);
      if (self->connection_ != nullptr) error ? self->OnGone() : self->OnPart();
    });
  }

  void OnPart() {
    if (stream_.got_text()) return Reject("a client sends only binary messages, each a PlayRequest");
    if (incoming_.size() > rpc::kMaxPlayRequestBytes)
      return Reject(absl::StrCat("a message can have at most ", rpc::kMaxPlayRequestBytes, " bytes"));
    if (!stream_.is_message_done()) return ReadPart();
    absl::StatusOr<netplay::ClientMessage> message = rpc::ReadPlayRequest(
        {static_cast<const char*>(incoming_.data().data()), incoming_.size()}, *connection_);
    incoming_.clear();
    if (!message.ok()) return connection_->End(EndReason::kBadMessage, message.status());
    connection_->Receive(*std::move(message));
  }

  void Send(rpc::OutgoingBytes bytes, bool is_snapshot) {
    outgoing_ = std::move(bytes);
    const std::array pieces = {
        asio::buffer(std::as_const(outgoing_.own)),
        outgoing_.shared == nullptr ? asio::const_buffer() : asio::buffer(*outgoing_.shared)};
    connection_->RecordSent(asio::buffer_size(pieces), is_snapshot);
    stream_.async_write(pieces, [self = shared_from_this()](IoError error, size_t /*bytes*/) {
      self->outgoing_ = {};
      if (error) self->OnGone();
      self->connection_->OnWritten();
    });
  }

  // Beast answers it and closes. This comes before the write in flight fails, which would hold the seat.
  void OnCloseFrame() {
    peer_has_closed_ = true;
    if (connection_ == nullptr) return;
    if (stream_.reason().code != websocket::close_code::normal) return OnGone();
    connection_->ReceiveClose();
    connection_->End(EndReason::kLeft, absl::OkStatus());
  }
  void OnGone() { connection_->End(EndReason::kGone, absl::CancelledError("the client has gone")); }
  void Reject(std::string_view cause) {
    connection_->End(EndReason::kBadMessage, absl::InvalidArgumentError(cause));
  }

  void Close(const absl::Status& status) {
    site_.dispatcher.metrics().RecordRpc("Play", status.code());
    site_.dispatcher.CloseStream(std::exchange(connection_, nullptr));
    until_finished_.reset();
    socket_->CloseAfter(site_.options.peer_timeout);
    if (peer_has_closed_) return;
    outgoing_.own = EndingText(status);
    stream_.text(true);
    stream_.async_write(asio::buffer(outgoing_.own),
                        [self = shared_from_this()](IoError error, size_t /*bytes*/) {
                          if (error) return self->socket_->Close();
                          if (!self->peer_has_closed_)
                            self->stream_.async_close(websocket::close_code::normal, [self](IoError) {});
                        });
  }

  Site& site_;
  const std::shared_ptr<Socket> socket_;
  websocket::stream<Socket&, /*deflateSupported=*/false> stream_{*socket_};
  // Both are set from Open to Close.
  std::shared_ptr<Connection> connection_;
  std::optional<std::pair<std::shared_ptr<PlaySocket>, asio::executor_work_guard<Executor>>> until_finished_;
  boost::beast::flat_buffer incoming_;
  rpc::OutgoingBytes outgoing_;
  bool peer_has_closed_ = false;
};

}  // namespace

std::optional<Response> CheckPlayUpgrade(const Request& request) {
  if (request.method != "GET" || !absl::EqualsIgnoreCase(request.Header("upgrade"), "websocket")) {
    Response response = ErrorResponse(absl::InvalidArgumentError("on this port, Play is a WebSocket"), 426);
    response.headers.emplace_back("Upgrade", "websocket");
    return response;
  }
  if (std::ranges::count(OfferedProtocols(request), kProtocol) != 0) return std::nullopt;
  return ErrorResponse(
      absl::InvalidArgumentError(absl::StrCat("the WebSocket must offer the subprotocol ", kProtocol)));
}

void ServePlay(Site& site, std::shared_ptr<Socket> socket, const Request& request) {
  std::make_shared<PlaySocket>(site, std::move(socket))->Accept(request);
}

}  // namespace tactus::web
