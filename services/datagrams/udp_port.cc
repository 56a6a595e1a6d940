#include "services/datagrams/udp_port.h"

#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <span>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/address.h"
#include "services/datagrams/socket_address.h"
#include "services/host/write_batch.h"

namespace tactus {
namespace {

constexpr unsigned kPacketsPerCall = 32;
// So that a flood of junk takes only so much of a tick.
constexpr int kCallsPerPoll = 8;
// The kernel cuts it to its own limit.
constexpr int kBufferBytes = 4 << 20;
// The kernel takes at most 64 packets and 64 kB as one.
constexpr size_t kMaxSegments = 48;

int SetOption(int socket, int level, int name, int value) {
  return setsockopt(socket, level, name, &value, sizeof value);
}

// Gives the socket, or -1 and errno.
int Bind(const addrinfo& address, bool is_wildcard) {
  const int bound = socket(address.ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (bound < 0) return bound;
  SetOption(bound, SOL_SOCKET, SO_RCVBUF, kBufferBytes);
  SetOption(bound, SOL_SOCKET, SO_SNDBUF, kBufferBytes);
  if (is_wildcard && address.ai_family == AF_INET6) {
    SetOption(bound, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    SetOption(bound, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
  } else if (is_wildcard) {
    SetOption(bound, IPPROTO_IP, IP_PKTINFO, 1);
  }
  if (bind(bound, address.ai_addr, address.ai_addrlen) == 0) return bound;
  const int cause = errno;
  close(bound);
  errno = cause;
  return -1;
}

absl::StatusOr<int> Bind(const std::string& listen) {
  const auto refusal = [&](const char* cause) {
    return absl::UnavailableError(absl::StrCat("cannot take datagrams on ", listen, ": ", cause));
  };
  const std::optional<std::string_view> host = HostOfAddress(listen);
  if (!host) return refusal("it is not HOST:PORT");
  const std::string port = listen.substr(host->size() + 1);
  const std::string name(absl::StripSuffix(absl::StripPrefix(*host, "["), "]"));
  const bool is_wildcard = name == "0.0.0.0" || name == "::";
  // As gRPC does, either wildcard takes both families if the machine has them.
  for (const int family : is_wildcard ? std::array{AF_INET6, AF_INET} : std::array{AF_INET, AF_INET6}) {
    const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_family = family, .ai_socktype = SOCK_DGRAM};
    addrinfo* found = nullptr;
    if (getaddrinfo(is_wildcard ? nullptr : name.c_str(), port.c_str(), &hints, &found) != 0) continue;
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
    if (const int bound = Bind(*found, is_wildcard); bound >= 0) return bound;
    if (errno != EAFNOSUPPORT) return refusal(std::strerror(errno));
  }
  return refusal("the address is not this machine's");
}

class LinuxUdpPort final : public UdpPort {
 public:
  LinuxUdpPort(int socket, DatagramRouter& router) : socket_(socket), router_(router) {
    for (size_t i = 0; i < kPacketsPerCall; ++i) {
      Slot& slot = slots_[i];
      slot.space = {slot.bytes.data(), slot.bytes.size()};
      headers_[i].msg_hdr = {.msg_iov = &slot.space, .msg_iovlen = 1};
      slot.address.PrepareToReceive(headers_[i].msg_hdr);
    }
    reader_ = std::thread([this] { Read(); });
  }

  ~LinuxUdpPort() override {
    LinuxUdpPort::StopReading();
    close(socket_);
    close(stop_);
  }

  int port() const override {
    sockaddr_in6 bound{};
    socklen_t size = sizeof bound;
    getsockname(socket_, reinterpret_cast<sockaddr*>(&bound), &size);
    return ntohs(bound.sin6_port);  // IPv4 has it in the same place.
  }

  void StopReading() override {
    eventfd_write(stop_, 1);
    if (reader_.joinable()) reader_.join();
  }

  void Poll() override {
    if (const std::unique_lock lock(reading_, std::try_to_lock); lock) Drain();
  }

  void Send(const DatagramBatch& batch) override {
    for (Cursor next{batch.packets, batch.bytes}; !next.packets.empty();) SendSome(next);
  }

 private:
  struct Slot {
    // One more than a packet can have, so that a longer one is not cut down to a size that passes.
    std::array<char, netplay::kMaxPacketBytes + 1> bytes;
    iovec space;
    SocketAddress address;
  };
  // What is left of a batch.
  struct Cursor {
    std::span<const DatagramBatch::Packet> packets;
    std::string_view bytes;
  };

  void Read() {
    pthread_setname_np(pthread_self(), "datagrams");
    std::array<pollfd, 2> watched = {{{stop_, POLLIN, 0}, {socket_, POLLIN, 0}}};
    for (uint64_t seen = 0; watched[0].revents == 0;) {
      std::unique_lock lock(reading_);
      const bool has_more = Drain();
      const bool gathers = seen != received_ && !has_more;
      seen = received_;
      lock.unlock();
      gathers ? poll(watched.data(), 1, kGathering.count()) : poll(watched.data(), watched.size(), -1);
    }
  }

  // Returns whether it has left some.
  bool Drain() {
    const WriteBatch batch;
    for (int calls = 0; calls < kCallsPerPoll; ++calls) {
      const int count = recvmmsg(socket_, headers_.data(), kPacketsPerCall, 0, nullptr);
      for (int i = 0; i < count; ++i, ++received_) {
        Slot& slot = slots_[i];
        router_.Receive(slot.address.Received(headers_[i].msg_hdr), {slot.bytes.data(), headers_[i].msg_len});
        slot.address.PrepareToReceive(headers_[i].msg_hdr);
      }
      if (count < static_cast<int>(kPacketsPerCall)) return false;
    }
    return true;
  }

  // How many packets at the front can go as one: they are for one client, and none but the last is shorter
  // than the first.
  size_t SegmentsAt(std::span<const DatagramBatch::Packet> packets) const {
    size_t count = 1;
    while (can_segment_ && count < std::min(packets.size(), kMaxSegments) &&
           packets[count].to == packets[0].to && packets[count - 1].size == packets[0].size &&
           packets[count].size <= packets[0].size)
      ++count;
    return count;
  }

  void SendSome(Cursor& next) {
    struct Message {
      Cursor start;
      iovec bytes;
      SocketAddress address;
    };
    std::array<Message, kPacketsPerCall> messages;
    std::array<mmsghdr, kPacketsPerCall> headers;
    unsigned count = 0;
    for (; count < kPacketsPerCall && !next.packets.empty(); ++count) {
      Message& message = messages[count];
      const auto segments = next.packets.first(SegmentsAt(next.packets));
      const size_t size = segments[0].size * (segments.size() - 1) + segments.back().size;
      message.start = next;
      message.bytes = {const_cast<char*>(next.bytes.data()), size};
      headers[count].msg_hdr = {.msg_iov = &message.bytes, .msg_iovlen = 1};
      message.address.PrepareToSend(segments[0].to, segments.size() > 1 ? segments[0].size : 0,
                                    headers[count].msg_hdr);
      next = {next.packets.subspan(segments.size()), next.bytes.substr(size)};
    }
    for (unsigned done = 0; done < count;) {
      const int sent = sendmmsg(socket_, &headers[done], count - done, 0);
      const bool was_segmented = messages[done].bytes.iov_len > messages[done].start.packets[0].size;
      // The device cannot work out checksums, which segments need.
      if (sent < 0 && was_segmented && errno == EIO) {
        can_segment_ = false;
        next = messages[done].start;
        return;
      }
      done += std::max(sent, 1);  // One that fails is lost.
    }
  }

  const int socket_;
  const int stop_ = eventfd(0, EFD_CLOEXEC);
  DatagramRouter& router_;
  // A kernel that does not know the option would send the segments as one packet.
  std::atomic<bool> can_segment_ = SetOption(socket_, IPPROTO_UDP, kUdpSegment, 0) == 0;

  // Guards the next three.
  std::mutex reading_;
  std::array<Slot, kPacketsPerCall> slots_{};
  std::array<mmsghdr, kPacketsPerCall> headers_{};
  uint64_t received_ = 0;
  std::thread reader_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<UdpPort>> UdpPort::Open(const std::string& listen, DatagramRouter& router) {
  const absl::StatusOr<int> socket = Bind(listen);
  if (!socket.ok()) return socket.status();
  return std::make_unique<LinuxUdpPort>(*socket, router);
}

}  // namespace tactus
