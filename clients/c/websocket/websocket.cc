#include "clients/c/websocket/websocket.h"

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <condition_variable>
#include <deque>
#include <exception>
#include <iterator>
#include <mutex>
#include <thread>
#include <utility>

#include "clients/c/system/stay_loaded.h"
#include "clients/c/websocket/transport.h"
#include "sim/base/text.h"

namespace tactus::capi {
namespace {

namespace beast = boost::beast;
using Error = Transport::Error;
using Message = WebSocket::Message;

constexpr char kSubprotocol[] = "tactus.v1";
constexpr size_t kMaxQuotedBytes = 400;

bool IsVisible(char c) { return c > ' ' && c <= '~'; }

// Anything else could end a line of the request, and add another.
Status CheckOptions(const WebSocketOptions& options) {
  if (options.host.empty()) return InvalidArgument("the URL has no host");
  if (!std::ranges::all_of(options.host + options.port + options.path, IsVisible))
    return InvalidArgument("the URL must be visible ASCII");
  if (!std::ranges::all_of(options.token, IsVisible))
    return InvalidArgument("the token must be visible ASCII");
  return {};
}

std::string HostAndPort(const WebSocketOptions& options) {
  const bool is_v6 = options.host.find(':') != std::string::npos;
  return (is_v6 ? "[" + options.host + "]" : options.host) + ":" + options.port;
}

ErrorCode CodeOfRefusal(unsigned status) {
  if (status == 401) return ErrorCode::kUnauthenticated;
  if (status == 403) return ErrorCode::kPermissionDenied;
  if (status == 404) return ErrorCode::kNotFound;
  return status == 408 || status == 429 || status >= 500 ? ErrorCode::kUnavailable
                                                         : ErrorCode::kFailedPrecondition;
}

Status Refusal(const beast::websocket::response_type& response) {
  std::string body = response.body().substr(0, kMaxQuotedBytes);
  std::ranges::replace_if(body, std::not_fn(IsVisible), ' ');
  return {
      CodeOfRefusal(response.result_int()),
      Concat("it refused the WebSocket with HTTP ", response.result_int(), body.empty() ? "" : ": ", body)};
}

// What the two threads share. Run and the private functions are the socket's thread's, and the rest the
// program's.
class Link {
 public:
  explicit Link(WebSocketOptions options) : options_(std::move(options)) {}

  // Returns once the connection is over, or is abandoned.
  void Run() {
    try {
      Open();
      io_.run();
    } catch (const std::exception& error) {
      End(Unavailable(error.what()));
    }
    transport().Close();
  }

  // Gives whether Run will return at once. It will not during a look-up or a check of a certificate, but no
  // message has been sent by then.
  bool Abandon() {
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
    io_.stop();
    return !blocked_;
  }

  std::optional<Status> Take(std::vector<Message>& messages) {
    const std::scoped_lock lock(mutex_);
    if (IsFull()) asio::post(io_, [this] { ReadNext(); });
    std::ranges::move(waiting_, std::back_inserter(messages));
    waiting_.clear();
    waiting_bytes_ = 0;
    return ending_;
  }

  bool CanSend() const {
    const std::scoped_lock lock(mutex_);
    return open_ && !ending_ && unsent_bytes_ <= WebSocket::kMaxUnsentBytes;
  }

  std::string PeerAddress() const {
    const std::scoped_lock lock(mutex_);
    return peer_address_;
  }

  void Send(std::string bytes) {
    const std::scoped_lock lock(mutex_);
    if (ending_) return;
    unsent_bytes_ += bytes.size();
    unsent_.push_back(std::move(bytes));
    if (unsent_.size() == 1) asio::post(io_, [this] { WriteNext(); });
  }

  Status Leave(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    leaving_ = true;
    asio::post(io_, [this] { WriteNext(); });
    if (!ended_.wait_for(lock, timeout, [this] { return ending_.has_value(); }))
      return {ErrorCode::kDeadlineExceeded, "the server did not confirm in time that the client has left"};
    return left_ ? Status() : ending_.value_or(Status());
  }

 private:
  Transport& transport() { return stream_.next_layer(); }
  // The mutex must be held.
  bool IsFull() const {
    return waiting_.size() >= WebSocket::kMaxWaitingMessages || waiting_bytes_ >= WebSocket::kMaxWaitingBytes;
  }

  void RunBlocking(FunctionRef<void()> work) {
    std::unique_lock lock(mutex_);
    if (abandoned_) return;
    blocked_ = true;
    lock.unlock();
    work();
    lock.lock();
    blocked_ = false;
  }

  void Open() {
    open_timer_.expires_after(WebSocket::kOpenTimeout);
    open_timer_.async_wait([this](const Error& error) {
      if (!error)
        FailToOpen(Unavailable(Concat("it did not answer in ", WebSocket::kOpenTimeout.count(), " s")));
    });
    transport().Open({.host = options_.host, .authorities = options_.authorities}, options_.port,
                     options_.tls,
                     [this](const Status& status) { status.ok() ? Upgrade() : FailToOpen(status); });
  }

  void Upgrade() {
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.read_message_max(WebSocket::kMaxMessageBytes);
    stream_.set_option(
        beast::websocket::stream_base::decorator([this](beast::websocket::request_type& request) {
          request.set(beast::http::field::user_agent, "tactus");
          request.set(beast::http::field::sec_websocket_protocol, kSubprotocol);
          if (!options_.token.empty())
            request.set(beast::http::field::authorization, "Bearer " + options_.token);
        }));
    stream_.async_handshake(response_, HostAndPort(options_), options_.path,
                            [this](const Error& error) { OnUpgrade(error); });
  }

  void OnUpgrade(const Error& error) {
    if (error == beast::websocket::error::upgrade_declined) return FailToOpen(Refusal(response_));
    if (error) return FailToOpen(transport().Explain(error));
    if (response_[beast::http::field::sec_websocket_protocol] != kSubprotocol)
      return FailToOpen(FailedPrecondition(Concat("it does not speak ", kSubprotocol)));
    open_timer_.cancel();
    {
      const std::scoped_lock lock(mutex_);
      open_ = true;
      peer_address_ = transport().PeerAddress();
    }
    ReadNext();
    WriteNext();
  }

  void FailToOpen(const Status& cause) { End(cause.Within("cannot connect to " + HostAndPort(options_))); }

  void ReadNext() {
    if (const std::scoped_lock lock(mutex_); reading_ || closing_ || IsFull()) return;
    reading_ = true;
    stream_.async_read(incoming_, [this](const Error& error, size_t) { OnRead(error); });
  }

  void OnRead(const Error& error) {
    reading_ = false;
    if (error == beast::websocket::error::closed)
      return closing_ ? End(Left(), /*left=*/true) : End(Unavailable("the server closed the connection"));
    if (error == beast::websocket::error::message_too_big)
      return End(ResourceExhausted(
          Concat("a message is over the limit of ", WebSocket::kMaxMessageBytes, " bytes")));
    // A close takes the reading over, and reports how that ends.
    if (error) return closing_ ? void() : End(transport().Explain(error));
    Message message = {std::string(static_cast<const char*>(incoming_.data().data()), incoming_.size()),
                       stream_.got_text(), std::chrono::steady_clock::now()};
    incoming_.clear();
    {
      const std::scoped_lock lock(mutex_);
      waiting_bytes_ += message.bytes.size();
      waiting_.push_back(std::move(message));
    }
    ReadNext();
  }

  void WriteNext() {
    std::unique_lock lock(mutex_);
    if (!open_ || writing_ || closing_) return;
    if (!unsent_.empty()) {
      const auto bytes = asio::buffer(unsent_.front());
      lock.unlock();
      writing_ = true;
      stream_.async_write(bytes, [this](const Error& error, size_t) { OnWritten(error); });
    } else if (leaving_) {
      lock.unlock();
      closing_ = true;
      stream_.async_close(beast::websocket::close_code::normal, [this](const Error& error) {
        End(error ? transport().Explain(error) : Left(), !error);
      });
    }
  }

  void OnWritten(const Error& error) {
    // The connection is closing, which the reader reports.
    if (error) return;
    writing_ = false;
    {
      const std::scoped_lock lock(mutex_);
      unsent_bytes_ -= unsent_.front().size();
      unsent_.pop_front();
    }
    WriteNext();
  }

  static Status Left() { return {ErrorCode::kCancelled, "the client has left"}; }

  void End(Status cause, bool left = false) {
    const std::scoped_lock lock(mutex_);
    if (ending_) return;
    ending_ = std::move(cause);
    left_ = left;
    io_.stop();
    ended_.notify_all();
  }

  const WebSocketOptions options_;

  mutable std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<Message> waiting_;
  size_t waiting_bytes_ = 0;
  // The first is being written.
  std::deque<std::string> unsent_;
  size_t unsent_bytes_ = 0;
  std::optional<Status> ending_;
  std::string peer_address_;
  bool open_ = false;
  bool leaving_ = false;
  bool left_ = false;
  bool blocked_ = false;
  bool abandoned_ = false;

  // The socket's thread alone has these. The first two outlive the operations that use them.
  beast::websocket::response_type response_;
  beast::flat_buffer incoming_;
  asio::io_context io_{1};
  asio::executor_work_guard<asio::io_context::executor_type> work_{io_.get_executor()};
  asio::steady_timer open_timer_{io_};
  beast::websocket::stream<Transport, /*deflateSupported=*/false> stream_{
      io_, [this](FunctionRef<void()> work) { RunBlocking(work); }};
  bool reading_ = false;
  bool writing_ = false;
  bool closing_ = false;
};

class ThreadedWebSocket final : public WebSocket {
 public:
  explicit ThreadedWebSocket(WebSocketOptions options)
      : link_(std::make_shared<Link>(std::move(options))), thread_([link = link_] { link->Run(); }) {}

  ~ThreadedWebSocket() override {
    if (link_->Abandon()) {
      thread_.join();
    } else {
      StayLoaded();
      thread_.detach();
    }
  }

  std::optional<Status> Take(std::vector<Message>& messages) override { return link_->Take(messages); }
  bool CanSend() const override { return link_->CanSend(); }
  std::string PeerAddress() const override { return link_->PeerAddress(); }
  void Send(std::string bytes) override { link_->Send(std::move(bytes)); }
  Status Leave(std::chrono::milliseconds timeout) override { return link_->Leave(timeout); }

 private:
  const std::shared_ptr<Link> link_;
  std::thread thread_;
};

// One that could not begin.
class FailedWebSocket final : public WebSocket {
 public:
  explicit FailedWebSocket(Status cause) : cause_(std::move(cause)) {}

  std::optional<Status> Take(std::vector<Message>&) override { return cause_; }
  bool CanSend() const override { return false; }
  std::string PeerAddress() const override { return {}; }
  void Send(std::string) override {}
  Status Leave(std::chrono::milliseconds) override { return cause_; }

 private:
  const Status cause_;
};

}  // namespace

std::unique_ptr<WebSocket> OpenWebSocket(WebSocketOptions options) {
  if (Status status = CheckOptions(options); !status.ok())
    return std::make_unique<FailedWebSocket>(std::move(status));
  try {
    return std::make_unique<ThreadedWebSocket>(std::move(options));
  } catch (const std::exception& error) {  // The system has no thread or file to spare.
    return std::make_unique<FailedWebSocket>(Unavailable(error.what()));
  }
}

}  // namespace tactus::capi
