#include "clients/udp/udp_socket.h"

#include <array>
#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "clients/c/system/stay_loaded.h"

namespace tactus::internal {
namespace {

namespace asio = boost::asio;
using Error = boost::system::error_code;
using Udp = asio::ip::udp;

// Larger than any packet of the lane's, so that a longer one is not cut down to a size that passes.
constexpr size_t kReadBytes = 1500;
// Then it reads again only after the next send, so that a socket which has gone bad cannot make the thread
// spin.
constexpr int kMaxErrorsInARow = 8;
// Room for a burst of large snapshots.
constexpr int kBufferBytes = 1 << 20;

// The shared thread. It lasts for as long as some socket does.
class Reader {
 public:
  static std::shared_ptr<Reader> Get() {
    struct Current {
      std::mutex mutex;
      std::weak_ptr<Reader> reader;
    };
    // It is never freed. The SDK's library for Linux would run a static's destructor at exit, even after it
    // has been unloaded.
    static auto* const kCurrent = new Current();
    const std::scoped_lock lock(kCurrent->mutex);
    std::shared_ptr<Reader> reader = kCurrent->reader.lock();
    if (reader == nullptr) kCurrent->reader = reader = std::make_shared<Reader>();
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

// What the reader's handlers and a look-up share with the socket's owner. Asio's objects are not safe from
// two threads, so the mutex guards all of it. Once it is closed, it can outlive the reader.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  Channel(asio::io_context& io, UdpSocket::OnPacket on_packet)
      : socket_(io), on_packet_(std::move(on_packet)) {}

  // Takes the first address that this machine has a route to.
  void Connect(const std::vector<Udp::endpoint>& addresses) {
    const std::scoped_lock lock(mutex_);
    for (const Udp::endpoint& server : addresses) {
      if (socket_ && !socket_->is_open()) TryToConnect(server);
    }
  }

  void Send(std::string_view packet) {
    const std::scoped_lock lock(mutex_);
    Error lost;
    socket_->send(asio::buffer(packet), 0, lost);
    if (errors_in_a_row_ < kMaxErrorsInARow) return;
    errors_in_a_row_ = 0;
    ReadNext();
  }

  void Close() {
    const std::scoped_lock lock(mutex_);
    CloseSocket();
    socket_.reset();
  }

 private:
  // NOLINTBEGIN(bugprone-unused-return-value): Asio returns the error that it also stores.
  void TryToConnect(const Udp::endpoint& server) {
    Error error;
    socket_->open(server.protocol(), error);
    if (!error) socket_->non_blocking(true, error);
    if (!error) socket_->connect(server, error);
    if (error) return CloseSocket();
    socket_->set_option(asio::socket_base::receive_buffer_size(kBufferBytes), error);
    ReadNext();
  }

  void CloseSocket() {
    Error ignored;
    // Wine's close can leave an operation pending, and the io_context's destructor would wait for it for
    // ever.
    socket_->cancel(ignored);
    socket_->close(ignored);
  }
  // NOLINTEND(bugprone-unused-return-value)

  void ReadNext() {
    socket_->async_receive(
        asio::buffer(buffer_),
        [self = shared_from_this()](const Error& error, size_t size) { self->OnRead(error, size); });
  }

  void OnRead(const Error& error, size_t size) {
    const std::scoped_lock lock(mutex_);
    if (!socket_) return;
    // An error is the network's answer to one packet, such as a port that is closed for now.
    if (!error) on_packet_({buffer_.data(), size});
    errors_in_a_row_ = error ? errors_in_a_row_ + 1 : 0;
    if (errors_in_a_row_ < kMaxErrorsInARow) ReadNext();
  }

  std::mutex mutex_;
  // Empty once it is closed.
  std::optional<Udp::socket> socket_;
  const UdpSocket::OnPacket on_packet_;
  int errors_in_a_row_ = 0;
  std::array<char, kReadBytes> buffer_{};
};

// Finds a name's addresses on a thread of its own, and connects a channel. The system cannot cancel a
// look-up, so destroying this leaves one that is under way to end alone. Asio's async_resolve would wait for
// it.
class NameLookup {
 public:
  NameLookup(const std::string& host, uint16_t port, const std::shared_ptr<Channel>& channel)
      : thread_([host, port, channel, is_over = is_over_] {
          const std::vector<Udp::endpoint> addresses = Resolve(host, port);
          *is_over = true;
          channel->Connect(addresses);
        }) {}

  ~NameLookup() {
    if (*is_over_) {
      thread_.join();
    } else {
      capi::StayLoaded();
      thread_.detach();
    }
  }

 private:
  static std::vector<Udp::endpoint> Resolve(const std::string& host, uint16_t port) {
    try {
      asio::io_context io;
      const auto found =
          Udp::resolver(io).resolve(host, std::to_string(port), Udp::resolver::numeric_service);
      return {found.begin(), found.end()};
    } catch (const std::exception&) {  // The name is not known.
      return {};
    }
  }

  const std::shared_ptr<std::atomic<bool>> is_over_ = std::make_shared<std::atomic<bool>>(false);
  std::thread thread_;
};

class AsioSocket final : public UdpSocket {
 public:
  AsioSocket(const std::string& host, uint16_t port, OnPacket on_packet)
      : channel_(std::make_shared<Channel>(reader_->io(), std::move(on_packet))) {
    Error not_an_address;
    const asio::ip::address address = asio::ip::make_address(host, not_an_address);
    if (not_an_address) {
      lookup_.emplace(host, port, channel_);
    } else {
      channel_->Connect({Udp::endpoint(address, port)});
    }
  }
  ~AsioSocket() override { channel_->Close(); }

  void Send(std::string_view packet) override { channel_->Send(packet); }

 private:
  const std::shared_ptr<Reader> reader_ = Reader::Get();
  const std::shared_ptr<Channel> channel_;
  std::optional<NameLookup> lookup_;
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
