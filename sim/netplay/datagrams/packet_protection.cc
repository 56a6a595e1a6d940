#include "sim/netplay/datagrams/packet_protection.h"

#include <algorithm>

#include "sim/base/check.h"

namespace tactus::netplay {
namespace {

template <class Byte>
void PutLittleEndian(uint64_t value, size_t bytes, Byte* out) {
  for (size_t i = 0; i < bytes; ++i) out[i] = static_cast<Byte>(value >> (8 * i));
}

uint64_t LittleEndian(std::string_view bytes) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i) value |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  return value;
}

// Each direction has a key of its own, so the number alone never repeats under one key.
Cipher::Nonce NonceOf(uint64_t number) {
  Cipher::Nonce nonce{};
  PutLittleEndian(number, kPacketNumberBytes, nonce.data());
  return nonce;
}

}  // namespace

std::optional<uint64_t> TicketOf(std::string_view packet) {
  if (packet.size() < kTicketBytes) return std::nullopt;
  return LittleEndian(packet.substr(0, kTicketBytes));
}

std::optional<PacketProtection> PacketProtection::Create(Side side, const DatagramOffer& offer,
                                                         CipherMaker make_cipher) {
  if (offer.client_key.size() != Cipher::kKeyBytes || offer.server_key.size() != Cipher::kKeyBytes ||
      offer.client_key == offer.server_key)
    return std::nullopt;
  PacketProtection made;
  made.side_ = side;
  made.ticket_ = offer.ticket;
  made.sealer_ = make_cipher(side == Side::kClient ? offer.client_key : offer.server_key);
  made.opener_ = make_cipher(side == Side::kClient ? offer.server_key : offer.client_key);
  if (made.sealer_ == nullptr || made.opener_ == nullptr) return std::nullopt;
  return made;
}

std::optional<std::string_view> PacketProtection::Seal(std::string_view payload, PacketBuffer& buffer) {
  TACTUS_CHECK(payload.size() <= kMaxPayloadBytes, "a payload must fit a packet");
  if (sealed_ == kMaxPackets) return std::nullopt;
  const size_t ticket_bytes = side_ == Side::kClient ? kTicketBytes : 0;
  const size_t header_bytes = ticket_bytes + kPacketNumberBytes;
  PutLittleEndian(ticket_, ticket_bytes, buffer.data());
  PutLittleEndian(++sealed_, kPacketNumberBytes, buffer.data() + ticket_bytes);
  if (sealer_->Seal(NonceOf(sealed_), payload, buffer.data() + header_bytes))
    return std::string_view(buffer.data(), header_bytes + payload.size() + Cipher::kTagBytes);
  sealed_ = kMaxPackets;
  return std::nullopt;
}

std::optional<PacketProtection::Opened> PacketProtection::Open(std::string_view packet,
                                                               PacketBuffer& buffer) {
  if (packet.size() > kMaxPacketBytes) return std::nullopt;
  if (side_ == Side::kServer) {
    if (TicketOf(packet) != ticket_) return std::nullopt;
    packet.remove_prefix(kTicketBytes);
  }
  if (packet.size() <= kPacketNumberBytes + Cipher::kTagBytes) return std::nullopt;
  const uint64_t number = LittleEndian(packet.substr(0, kPacketNumberBytes));
  packet.remove_prefix(kPacketNumberBytes);
  if (!opener_->Open(NonceOf(number), packet, buffer.data())) return std::nullopt;
  return Opened{number, {buffer.data(), packet.size() - Cipher::kTagBytes}};
}

void ReplayWindow::Add(uint64_t number) {
  for (uint64_t skipped = newest_ + 1; skipped < std::min(number, newest_ + 1 + kSize); ++skipped)
    seen_[skipped % kSize] = false;
  seen_[number % kSize] = true;
  newest_ = std::max(newest_, number);
  ++count_;
}

}  // namespace tactus::netplay
