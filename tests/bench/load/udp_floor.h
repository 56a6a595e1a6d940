// The least that the kernel and a cipher charge for datagrams: one thread that seals constant bytes for every
// client at each tick, opens what it reads, and echoes pings. None of Tactus is involved, and its keys are no
// secret. Any failure ends the program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "openssl/evp.h"

namespace tactus::bench {

// Calls `listening` with its port on loopback, and then serves for ever. It forgets a client that falls
// silent.
[[noreturn]] void ServeUdpFloor(int tick_rate, absl::FunctionRef<void(int port)> listening);

// AES-128-GCM for one end of one client's datagrams. A packet is a head, the message and a tag.
class FloorCipher {
 public:
  // It is also the nonce.
  struct Head {
    uint16_t match = 0;
    uint16_t seat = 0;
    uint32_t from_server = 0;
    uint32_t number = 0;
  };

  static constexpr size_t kTagBytes = 16;
  static constexpr size_t kMaxPacketBytes = 1200;
  static constexpr size_t kMaxMessageBytes = kMaxPacketBytes - sizeof(Head) - kTagBytes;

  explicit FloorCipher(Head first);

  // Writes the next packet, and returns its size.
  size_t Seal(std::string_view message, uint8_t* packet);
  // Decrypts in place.
  std::string_view Open(uint8_t* packet, size_t size);

 private:
  using Context = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

  Head next_;
  Context sealer_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  Context opener_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
};

// A client's end. Its methods are as Wire's.
class FloorSocket {
 public:
  // It asks for this many bytes in each tick. They come in several packets if they must.
  FloorSocket(int port, int match, int seat, size_t update_bytes);
  FloorSocket(const FloorSocket&) = delete;
  FloorSocket& operator=(const FloorSocket&) = delete;
  ~FloorSocket();

  int socket() const { return socket_; }
  void Send(std::string_view message);
  size_t Receive(absl::FunctionRef<void(std::string_view)> take);

 private:
  const int socket_;
  FloorCipher cipher_;
};

}  // namespace tactus::bench
