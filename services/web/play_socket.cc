#include "services/web/play_socket.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "boost/asio/post.hpp"
#include "boost/asio/steady_timer.hpp"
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

// What goes before a binary message of this size, in one frame from a server. RFC 6455, section 5.2.
std::string FrameHead(uint64_t size) {
  constexpr char kFinalAndBinary = '\x82';
  constexpr char kTwoBytesFollow = 126;
  constexpr char kEightBytesFollow = 127;
  if (size < uint64_t{kTwoBytesFollow}) return {kFinalAndBinary, static_cast<char>(size)};
  const bool is_long = size > UINT16_MAX;
  std::string head = {kFinalAndBinary, is_long ? kEightBytesFollow : kTwoBytesFollow};
  for (int shift = is_long ? 56 : 8; shift >= 0; shift -= 8) head += static_cast<char>(size >> shift);
  return head;
}

std::string_view SharedPart(const rpc::OutgoingBytes& bytes) {
  return bytes.shared == nullptr ? std::string_view() : *bytes.shared;
}

// Its pending handlers own it, and so does its stream until Finish. Only the methods of Transport run on
// other threads than its loop's. As a rule a message goes from the thread that writes it straight to the
// kernel, since waking the loop would cost more than the write does.
class PlaySocket final : public Transport, public std::enable_shared_from_this<PlaySocket> {
 public:
  PlaySocket(Site& site, std::shared_ptr<Socket> socket) : site_(site), socket_(std::move(socket)) {}

  void Accept(const Request& request) {
    // Beast's idle timer is set again for each message. WatchSilence does its work.
    stream_.set_option(websocket::stream_base::timeout{site_.options.peer_timeout,
                                                       websocket::stream_base::none(),
                                                       /*keep_alive_pings=*/false});
    stream_.set_option(websocket::stream_base::decorator([](websocket::response_type& response) {
      response.set(http::field::sec_websocket_protocol, kProtocol);
      response.set(http::field::server, "tactus");
    }));
    stream_.auto_fragment(false);
    stream_.binary(true);
    // Beast would close on a long message without saying why. ReadPart has the limit.
    stream_.read_message_max(0);
    stream_.control_callback([this](websocket::frame_type type, std::string_view /*payload*/) {
      last_heard_ = std::chrono::steady_clock::now();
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
    if (socket_->loop().executor().running_in_this_thread()) return ReadPart();
    OnLoop([this] { ReadPart(); });
  }
  void Write(netplay::ServerMessage message) override {
    const bool is_snapshot = std::holds_alternative<netplay::SnapshotPart>(message);
    rpc::OutgoingBytes bytes = rpc::WritePlayResponse(std::move(message));
    const size_t size = bytes.own.size() + SharedPart(bytes).size();
    connection_->RecordSent(size, is_snapshot);
    const std::string head = FrameHead(size);
    bytes.own.insert(0, head);
    const size_t sent = socket_->TryWrite(bytes.own, SharedPart(bytes));
    if (sent == head.size() + size) return connection_->OnWritten();
    OnLoop([this, bytes = std::move(bytes), head_size = head.size(), sent]() mutable {
      outgoing_ = std::move(bytes);
      sent == 0 ? SendWhole(head_size) : SendRest(sent);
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
    last_heard_ = std::chrono::steady_clock::now();
    WatchSilence();
    site_.dispatcher.OpenStream(connection_);
  }

  // Pings a peer that has been silent for the timeout, and closes if it stays so for as long again.
  void WatchSilence(std::optional<Deadline> pinged_at = std::nullopt) {
    const Deadline now = std::chrono::steady_clock::now();
    if (pinged_at && last_heard_ < *pinged_at) return socket_->Close();
    const bool is_silent = now - last_heard_ >= site_.options.peer_timeout;
    if (is_silent && !is_pinging_) {
      is_pinging_ = true;
      stream_.async_ping({}, [self = shared_from_this()](IoError /*error*/) { self->is_pinging_ = false; });
    }
    pinged_at = is_silent ? std::optional(now) : std::nullopt;
    silence_.expires_at(pinged_at.value_or(last_heard_) + site_.options.peer_timeout);
    silence_.async_wait([self = shared_from_this(), pinged_at](IoError /*error*/) {
      if (self->connection_ != nullptr) self->WatchSilence(pinged_at);
    });
  }

  void ReadPart() {
    const size_t room = rpc::kMaxPlayRequestBytes + 1 - incoming_.size();
    const auto buffer = incoming_.prepare(std::min(room, stream_.read_size_hint()));
    stream_.async_read_some(buffer, [self = shared_from_this()](IoError error, size_t bytes) {
      self->incoming_.commit(bytes);
      self->last_heard_ = std::chrono::steady_clock::now();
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

  // Through Beast, which makes a head of its own.
  void SendWhole(size_t head_size) {
    const std::array pieces = {asio::buffer(std::as_const(outgoing_.own)) + head_size,
                               asio::buffer(SharedPart(outgoing_))};
    stream_.async_write(
        pieces, [self = shared_from_this()](IoError error, size_t /*bytes*/) { self->OnSent(error); });
  }

  void SendRest(size_t sent) {
    const std::string_view own = outgoing_.own;
    const size_t of_own = std::min(sent, own.size());
    socket_->WriteRest(own.substr(of_own), SharedPart(outgoing_).substr(sent - of_own),
                       [self = shared_from_this()](IoError error) { self->OnSent(error); });
  }

  void OnSent(IoError error) {
    outgoing_ = {};
    if (error) OnGone();
    connection_->OnWritten();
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
    silence_.cancel();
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
  asio::steady_timer silence_{socket_->get_executor()};
  Deadline last_heard_;
  // Beast allows one ping at a time.
  bool is_pinging_ = false;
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
