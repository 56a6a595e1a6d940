#include "tests/web/web_peer.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "boost/beast/core/buffers_to_string.hpp"
#include "boost/beast/core/flat_buffer.hpp"
#include "boost/beast/http/read.hpp"
#include "boost/beast/http/string_body.hpp"
#include "boost/beast/websocket/stream.hpp"
#include "nlohmann/json.hpp"
#include "openssl/err.h"
#include "openssl/ssl.h"

namespace tactus::testing {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using Error = boost::system::error_code;

// A synchronous stream for Beast, which shares no code with the server's.
class Line {
 public:
  explicit Line(const Route& route) {
    std::signal(SIGPIPE, SIG_IGN);
    const timeval patience = {.tv_sec = 60};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    // So that a peer that does not read soon holds the server up.
    const int window = 64 << 10;
    setsockopt(socket_, SOL_SOCKET, SO_RCVBUF, &window, sizeof window);
    const sockaddr_in address = {AF_INET, htons(route.port), {htonl(INADDR_LOOPBACK)}};
    PCHECK(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    if (!route.authority.empty()) StartTls(route);
  }
  ~Line() {
    SSL_free(tls_);
    close(socket_);
  }

  // NOLINTBEGIN(readability-identifier-naming): Asio and Beast look for these names.
  using executor_type = asio::io_context::executor_type;
  executor_type get_executor() { return unused_.get_executor(); }

  template <class Buffers>
  size_t read_some(const Buffers& buffers, Error& error) {
    const asio::mutable_buffer first = boost::beast::buffers_front(buffers);
    errno = 0;
    const ssize_t count = tls_ != nullptr ? SSL_read(tls_, first.data(), static_cast<int>(first.size()))
                                          : read(socket_, first.data(), first.size());
    CHECK(count > 0 || errno != EAGAIN) << "the server has sent nothing for a minute";
    return Outcome(count, error);
  }
  template <class Buffers>
  size_t write_some(const Buffers& buffers, Error& error) {
    const std::string bytes = boost::beast::buffers_to_string(buffers);
    return Outcome(tls_ != nullptr ? SSL_write(tls_, bytes.data(), static_cast<int>(bytes.size()))
                                   : write(socket_, bytes.data(), bytes.size()),
                   error);
  }
  // Beast wants those that throw to be declared too.
  size_t read_some(const auto& buffers);
  size_t write_some(const auto& buffers);
  friend void teardown(boost::beast::role_type /*role*/, Line& line, Error& error) {
    line.ReadUntilClosed();
    error = {};
  }
  [[maybe_unused]] friend void beast_close_socket(Line& /*line*/) {}
  // NOLINTEND(readability-identifier-naming)

  size_t ReadUntilClosed() {
    std::array<char, 16 << 10> bin{};
    size_t total = 0;
    for (Error error; !error;) total += read_some(asio::buffer(bin), error);
    return total;
  }

 private:
  // If it fails, so does whatever follows.
  void StartTls(const Route& route) {
    SSL_CTX* const context = SSL_CTX_new(TLS_client_method());
    CHECK(SSL_CTX_load_verify_file(context, route.authority.c_str()) == 1);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    if (!route.certificate.empty()) {
      CHECK(SSL_CTX_use_certificate_chain_file(context, route.certificate.c_str()) == 1);
      CHECK(SSL_CTX_use_PrivateKey_file(context, route.key.c_str(), SSL_FILETYPE_PEM) == 1);
    }
    tls_ = SSL_new(context);
    SSL_CTX_free(context);
    SSL_set1_host(tls_, "localhost");
    SSL_set_fd(tls_, socket_);
    SSL_connect(tls_);
  }

  static size_t Outcome(ssize_t count, Error& error) {
    ERR_clear_error();
    error = count > 0 ? Error() : asio::error::eof;
    return std::max<ssize_t>(count, 0);
  }

  const int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  SSL* tls_ = nullptr;
  asio::io_context unused_;
};

Reply ReplyOf(const http::response<http::string_body>& response) {
  Reply reply{static_cast<int>(response.result_int()), {}, response.body()};
  for (const auto& field : response)
    reply.headers[absl::AsciiStrToLower(field.name_string())] = field.value();
  return reply;
}

}  // namespace

int PortOf(std::string_view address) {
  return std::stoi(std::string(address.substr(address.rfind(':') + 1)));
}

struct WebPeer::Parts {
  explicit Parts(const Route& route) : line(route), host(absl::StrCat("127.0.0.1:", route.port)) {}

  Line line;
  std::string host;
  boost::beast::flat_buffer buffer;
  websocket::stream<Line&, /*deflateSupported=*/false> stream{line};
  // The tests look at what comes back instead.
  Error ignored;
};

WebPeer::WebPeer(const Route& route) : parts_(std::make_unique<Parts>(route)) {}
WebPeer::~WebPeer() = default;

void WebPeer::SendRaw(std::string_view bytes) {
  asio::write(parts_->line, asio::buffer(bytes), parts_->ignored);
}

void WebPeer::SendRequest(std::string_view method, std::string_view path, HeaderMap headers,
                          std::string_view body) {
  headers.emplace("Host", parts_->host);
  if (!headers.contains("Transfer-Encoding")) headers.emplace("Content-Length", absl::StrCat(body.size()));
  std::string text = absl::StrCat(method, " ", path, " HTTP/1.1\r\n");
  for (const auto& [name, value] : headers) absl::StrAppend(&text, name, ": ", value, "\r\n");
  SendRaw(absl::StrCat(text, "\r\n", body));
}

Reply WebPeer::ReadReply(bool has_body) {
  http::response_parser<http::string_body> parser;
  parser.skip(!has_body);
  Error error;
  http::read(parts_->line, parts_->buffer, parser, error);
  return error ? Reply() : ReplyOf(parser.get());
}

Reply WebPeer::Ask(std::string_view method, std::string_view path, HeaderMap headers, std::string_view body) {
  SendRequest(method, path, std::move(headers), body);
  return ReadReply(method != "HEAD");
}

Reply WebPeer::Call(std::string_view method, std::string_view body, HeaderMap headers) {
  headers.emplace("Content-Type", "application/json");
  return Ask("POST", absl::StrCat("/tactus.v1.", method), std::move(headers), body);
}

size_t WebPeer::ReadUntilClosed() { return parts_->line.ReadUntilClosed(); }

Reply WebPeer::Upgrade(HeaderMap headers) {
  headers.emplace("Sec-WebSocket-Protocol", "tactus.v1");
  parts_->stream.set_option(websocket::stream_base::decorator([headers](websocket::request_type& request) {
    for (const auto& [name, value] : headers) request.set(name, value);
  }));
  websocket::response_type response;
  response.result(0u);
  parts_->stream.handshake(response, parts_->host, "/tactus.v1.PlayService/Play", parts_->ignored);
  return ReplyOf(response);
}

void WebPeer::SendBinary(std::string_view bytes) {
  parts_->stream.binary(true);
  parts_->stream.write(asio::buffer(bytes), parts_->ignored);
}

void WebPeer::SendText(std::string_view text) {
  parts_->stream.text(true);
  parts_->stream.write(asio::buffer(text), parts_->ignored);
}

void WebPeer::SendPing() {
  parts_->stream.control_callback([this](websocket::frame_type type, std::string_view /*payload*/) {
    if (type == websocket::frame_type::pong) ++pongs_;
  });
  parts_->stream.ping("ping", parts_->ignored);
}

void WebPeer::SendClose(int code) { parts_->stream.close(static_cast<uint16_t>(code), parts_->ignored); }

std::optional<v1::PlayResponse> WebPeer::Receive() {
  while (true) {
    boost::beast::flat_buffer message;
    Error error;
    parts_->stream.read(message, error);
    ending_.close_code = parts_->stream.reason().code;
    if (error) return std::nullopt;
    const std::string bytes = boost::beast::buffers_to_string(message.data());
    CHECK_EQ(ending_.code, -1) << "a message came after the ending";
    if (parts_->stream.got_binary()) {
      v1::PlayResponse response;
      CHECK(response.ParseFromString(bytes));
      return response;
    }
    const nlohmann::json ending = nlohmann::json::parse(bytes);
    ending_ = {ending.at("code"), ending.at("message")};
  }
}

Ending WebPeer::ReadToEnd() {
  while (Receive()) {
  }
  return ending_;
}

}  // namespace tactus::testing
