#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "sim/netplay/datagrams/cipher.h"
#include "sim/netplay/datagrams/packet.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

using PacketBuffer = std::array<char, kMaxPacketBytes>;

// The ticket at the front of a client's packet. Empty if it is too short to have one.
std::optional<uint64_t> TicketOf(std::string_view packet);

// Numbers, seals and opens the packets of one end of a lane.
class PacketProtection {
 public:
  enum class Side : uint8_t { kClient, kServer };
  // What one AES-GCM key may safely seal of packets this size. It lasts for 50 days at 60 a second.
  static constexpr uint64_t kMaxPackets = uint64_t{1} << 28;

  struct Opened {
    uint64_t number = 0;
    std::string_view payload;
  };

  // Empty if the keys are not of the right size, or the platform has no cipher.
  static std::optional<PacketProtection> Create(Side side, const DatagramOffer& offer,
                                                CipherMaker make_cipher);

  // Seals it under the next number, from 1. Empty if the key is used up or the cipher fails. The result
  // points into `buffer`.
  std::optional<std::string_view> Seal(std::string_view payload, PacketBuffer& buffer);
  // Empty if the other end did not make it. The result points into `buffer`.
  std::optional<Opened> Open(std::string_view packet, PacketBuffer& buffer);

 private:
  PacketProtection() = default;

  Side side_ = Side::kClient;
  uint64_t ticket_ = 0;
  std::unique_ptr<Cipher> sealer_;
  std::unique_ptr<Cipher> opener_;
  uint64_t sealed_ = 0;
};

// The numbers of the packets that have come, so that none counts twice.
class ReplayWindow {
 public:
  // A packet that is further than this behind the newest counts as a replay.
  static constexpr size_t kSize = 256;

  bool IsNew(uint64_t number) const {
    return number > newest_ || (number > 0 && newest_ - number < kSize && !seen_[number % kSize]);
  }
  // It must be new.
  void Add(uint64_t number);

  uint64_t newest() const { return newest_; }
  // How many below the newest have not come.
  uint64_t missing() const { return newest_ - count_; }

 private:
  std::bitset<kSize> seen_;
  uint64_t newest_ = 0;
  uint64_t count_ = 0;
};

}  // namespace tactus::netplay
