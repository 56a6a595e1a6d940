// What a WebSocket runs over: a TCP connection, with or without TLS.
#pragma once

#include <array>
#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/role.hpp>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "clients/c/websocket/tls.h"
#include "sim/base/function_ref.h"
#include "sim/base/status.h"

namespace tactus::capi {

namespace asio = boost::asio;

// An asynchronous stream for Beast. One thread uses it, and it must last for as long as its io_context runs.
class Transport {
 public:
  using Error = boost::system::error_code;
  using executor_type = asio::io_context::executor_type;  // NOLINT(readability-identifier-naming)
  // Runs work that can block, or passes over it if the connection is no longer wanted.
  using RunBlocking = std::function<void(FunctionRef<void()>)>;

  Transport(asio::io_context& io, RunBlocking run_blocking);

  // Looks the host up, connects, and with `tls` verifies the server. Call it once.
  void Open(TlsPeer peer, const std::string& port, bool tls, std::function<void(Status)> done);
  void Close();
  // The IP address of the other end. Empty unless it is connected.
  std::string PeerAddress() const;
  // The cause of an error that a read or a write gave.
  Status Explain(const Error& error) const;

  // NOLINTBEGIN(readability-identifier-naming): Beast calls these.
  executor_type get_executor() { return io_.get_executor(); }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    asio::mutable_buffer into;
    for (auto it = asio::buffer_sequence_begin(buffers);
         it != asio::buffer_sequence_end(buffers) && into.size() == 0; ++it)
      into = *it;
    Read(into, std::forward<Handler>(handler));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    writing_.resize(asio::buffer_size(buffers));
    asio::buffer_copy(asio::buffer(writing_), buffers);
    Write(std::forward<Handler>(handler));
  }

  // The WebSocket's close frames already tell an end from a cut, so TLS needs no shutdown of its own.
  template <class Handler>
  friend void async_teardown(boost::beast::role_type, Transport& transport, Handler&& handler) {
    transport.Close();
    asio::post(transport.io_, [done = std::forward<Handler>(handler)]() mutable { done(Error()); });
  }
  friend void beast_close_socket(Transport& transport) { transport.Close(); }
  // NOLINTEND(readability-identifier-naming)

 private:
  using Tcp = asio::ip::tcp;
  using Done = asio::any_completion_handler<void(Error, size_t)>;

  void DialNext();
  void OnDialed(std::list<Tcp::socket>::iterator attempt, const Error& error);
  void ShakeHands();
  void Read(asio::mutable_buffer into, Done done);
  void Write(Done done);
  void Post(Done done, const Error& error, size_t size);
  // Appends what comes next to the TLS's bytes.
  void Receive(Done done);

  asio::io_context& io_;
  const RunBlocking run_blocking_;
  std::function<void(Status)> opened_;

  std::vector<Tcp::endpoint> addresses_;
  size_t next_address_ = 0;
  std::list<Tcp::socket> attempts_;
  asio::steady_timer stagger_;
  Tcp::socket socket_;

  // Null for plain text.
  std::unique_ptr<Tls> tls_;
  Status tls_failure_;
  std::array<char, 65536> chunk_{};
  // Decrypted, and read as far as `plain_taken_`.
  std::string plain_;
  size_t plain_taken_ = 0;
  std::string writing_;
};

}  // namespace tactus::capi
