#include "services/telemetry/http.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <deque>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace tactus {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using Error = boost::system::error_code;

constexpr unsigned kHttpVersion = 11;
// After a failed accept, as when the process has no descriptor left.
constexpr auto kAcceptPause = std::chrono::milliseconds(100);

tcp::resolver::results_type Resolve(asio::io_context& io, std::string_view address, Error& error) {
  const size_t colon = address.rfind(':');
  const std::string_view host = absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]");
  return tcp::resolver(io).resolve(host, address.substr(colon + 1), tcp::resolver::numeric_service, error);
}

class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(tcp::socket socket, const HttpServer::Handler& handler)
      : socket_(std::move(socket)),
        deadline_(socket_.get_executor(), HttpServer::kTimeout),
        handler_(handler) {}

  void Start() {
    deadline_.async_wait([weak = weak_from_this()](Error) {
      if (const auto self = weak.lock()) self->Close();
    });
    parser_.header_limit(HttpServer::kMaxRequestBytes);
    parser_.body_limit(HttpServer::kMaxRequestBytes);
    http::async_read(socket_, buffer_, parser_, [self = shared_from_this()](Error error, size_t) {
      self->Send(error ? HttpResponse{400, "bad request: " + error.message() + "\n"} : self->Handle());
    });
  }
  void Close() {
    Error ignored;
    ignored = socket_.close(ignored);
  }

 private:
  HttpResponse Handle() const {
    const auto& request = parser_.get();
    const std::string_view target = request.target();
    return handler_({request.method_string(), std::string(target.substr(0, target.find('?'))), request.body(),
                     request[http::field::content_type]});
  }
  void Send(HttpResponse answer) {
    response_.result(answer.status);
    response_.set(http::field::content_type, answer.content_type);
    response_.keep_alive(false);
    response_.content_length(answer.body.size());
    if (parser_.get().method() != http::verb::head) response_.body() = std::move(answer.body);
    http::async_write(socket_, response_, [self = shared_from_this()](Error, size_t) {});
  }

  tcp::socket socket_;
  asio::steady_timer deadline_;
  const HttpServer::Handler& handler_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::string_body> parser_;
  http::response<http::string_body> response_;
};

class Listener final : public HttpServer {
 public:
  explicit Listener(Handler handler) : handler_(std::move(handler)) {}
  ~Listener() override { io_.stop(); }

  Error Listen(const std::string& address) {
    Error error;
    const tcp::resolver::results_type places = Resolve(io_, address, error);
    if (error) return error;
    try {
      acceptor_ = tcp::acceptor(io_, places.begin()->endpoint());
      port_ = acceptor_.local_endpoint().port();
    } catch (const boost::system::system_error& failure) {
      return failure.code();
    }
    Accept();
    thread_ = std::jthread([this] { io_.run(); });
    return {};
  }

  int port() const override { return port_; }

 private:
  void Accept() {
    acceptor_.async_accept([this](Error error, tcp::socket socket) {
      if (!error) Admit(std::move(socket));
      pause_.expires_after(error ? kAcceptPause : kAcceptPause.zero());
      pause_.async_wait([this](Error) { Accept(); });
    });
  }
  void Admit(tcp::socket socket) {
    std::erase_if(open_, [](const std::weak_ptr<Exchange>& exchange) { return exchange.expired(); });
    for (; open_.size() >= kMaxConnections; open_.pop_front()) open_.front().lock()->Close();
    const auto exchange = std::make_shared<Exchange>(std::move(socket), handler_);
    open_.push_back(exchange);
    exchange->Start();
  }

  const Handler handler_;
  asio::io_context io_;
  tcp::acceptor acceptor_{io_};
  asio::steady_timer pause_{io_};
  // Oldest first.
  std::deque<std::weak_ptr<Exchange>> open_;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const std::string& address, Handler handler) {
  auto listener = std::make_unique<Listener>(std::move(handler));
  if (const Error error = listener->Listen(address)) return absl::UnavailableError(error.message());
  return listener;
}

absl::StatusOr<HttpResponse> CallHttp(const std::string& address, const HttpRequest& request,
                                      std::chrono::milliseconds timeout) {
  http::request<http::string_body> out(http::string_to_verb(request.method), request.path, kHttpVersion,
                                       request.body);
  out.set(http::field::host, address);
  if (!request.content_type.empty()) out.set(http::field::content_type, request.content_type);
  out.keep_alive(false);
  out.prepare_payload();
  boost::beast::flat_buffer buffer;
  http::response<http::string_body> in;

  asio::io_context io;
  tcp::socket socket(io);
  Error error;
  const auto on_read = [&](Error result, size_t) { error = result; };
  const auto on_written = [&](Error result, size_t) {
    error = result;
    if (!error) http::async_read(socket, buffer, in, on_read);
  };
  const auto on_connected = [&](Error result, const tcp::endpoint&) {
    error = result;
    if (!error) http::async_write(socket, out, on_written);
  };
  const tcp::resolver::results_type places = Resolve(io, address, error);
  if (!error) asio::async_connect(socket, places, on_connected);
  io.run_for(timeout);
  if (error) return absl::UnavailableError(error.message());
  if (!io.stopped()) return absl::UnavailableError(absl::StrCat("no answer in ", timeout.count(), " ms"));
  return HttpResponse{static_cast<int>(in.result_int()), std::move(in.body()), in[http::field::content_type]};
}

}  // namespace tactus
