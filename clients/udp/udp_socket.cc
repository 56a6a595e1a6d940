#include "clients/udp/udp_socket.h"

#include <array>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/post.hpp>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

namespace tactus::internal {
namespace {

namespace asio = boost::asio;
using Error = boost::system::error_code;
using Udp = asio::ip::udp;

// Larger than any packet of the lane's, so that a longer one is not cut down to a size that passes.
constexpr size_t kReadBytes = 1500;
// Room for a burst of large snapshots.
constexpr int kBufferBytes = 1 << 20;

// The shared thread. It lasts for as long as some socket does.
class Reader {
 public:
  static std::shared_ptr<Reader> Get() {
    static std::mutex mutex;
    static std::weak_ptr<Reader> current;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<Reader> reader = current.lock();
    if (reader == nullptr) current = reader = std::make_shared<Reader>();
    return reader;
  }

  ~Reader() {
    io_.stop();
    thread_.join();
  }

  asio::io_context& io() { return io_; }

 private:
  asio::io_context io_;
  asio::executor_work_guard<asio::io_context::executor_type> work_{io_.get_executor()};
  std::thread thread_{[this] { io_.run(); }};
};

// What the reader's handlers share with the socket's owner. Asio's objects are not safe from two threads, so
// the mutex guards all of it.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  Channel(asio::io_context& io, UdpSocket::OnPacket on_packet)
      : resolver_(io), socket_(io), on_packet_(std::move(on_packet)) {}

  void Open(const std::string& host, uint16_t port) {
    const std::scoped_lock lock(mutex_);
    Error not_an_address;
    const asio::ip::address address = asio::ip::make_address(host, not_an_address);
    if (!not_an_address) return Connect({address, port});
    resolver_.async_resolve(host, std::to_string(port),
                            [self = shared_from_this()](const Error&, const auto& found) {
                              const std::scoped_lock lock(self->mutex_);
                              for (const auto& entry : found) {
                                if (self->on_packet_ && !self->socket_.is_open())
                                  self->Connect(entry.endpoint());
                              }
                            });
  }

  void Send(std::string_view packet) {
    const std::scoped_lock lock(mutex_);
    Error lost;
    socket_.send(asio::buffer(packet), 0, lost);
  }

  void Close() {
    const std::scoped_lock lock(mutex_);
    on_packet_ = nullptr;
    resolver_.cancel();
    CloseSocket();
  }

 private:
  // NOLINTBEGIN(bugprone-unused-return-value): Asio returns the error that it also stores.
  void Connect(const Udp::endpoint& server) {
    Error error;
    socket_.open(server.protocol(), error);
    if (!error) socket_.non_blocking(true, error);
    if (!error) socket_.connect(server, error);
    if (error) return CloseSocket();
    socket_.set_option(asio::socket_base::receive_buffer_size(kBufferBytes), error);
    ReadNext();
  }

  void CloseSocket() {
    Error ignored;
    socket_.close(ignored);
  }
  // NOLINTEND(bugprone-unused-return-value)

  void ReadNext() {
    socket_.async_receive(asio::buffer(buffer_),
                          [self = shared_from_this()](const Error& error, size_t size) {
                            const std::scoped_lock lock(self->mutex_);
                            if (!self->on_packet_) return;
                            // An error is the network's answer to one packet, such as a port that is closed
                            // for now.
                            if (!error) self->on_packet_({self->buffer_.data(), size});
                            self->ReadNext();
                          });
  }

  std::mutex mutex_;
  Udp::resolver resolver_;
  Udp::socket socket_;
  // Null once it is closed.
  UdpSocket::OnPacket on_packet_;
  std::array<char, kReadBytes> buffer_{};
};

class AsioSocket final : public UdpSocket {
 public:
  AsioSocket(const std::string& host, uint16_t port, OnPacket on_packet)
      : channel_(std::make_shared<Channel>(reader_->io(), std::move(on_packet))) {
    channel_->Open(host, port);
  }
  ~AsioSocket() override { channel_->Close(); }

  void Send(std::string_view packet) override { channel_->Send(packet); }

 private:
  const std::shared_ptr<Reader> reader_ = Reader::Get();
  const std::shared_ptr<Channel> channel_;
};

struct DeadSocket final : UdpSocket {
  void Send(std::string_view /*packet*/) override {}
};

}  // namespace

std::unique_ptr<UdpSocket> OpenUdpSocket(const std::string& host, uint16_t port,
                                         UdpSocket::OnPacket on_packet) {
  try {
    return std::make_unique<AsioSocket>(host, port, std::move(on_packet));
  } catch (const std::exception&) {  // The process is out of threads or of files.
    return std::make_unique<DeadSocket>();
  }
}

}  // namespace tactus::internal
