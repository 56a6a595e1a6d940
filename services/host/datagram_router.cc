#include "services/host/datagram_router.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <cstring>
#include <utility>

#include "absl/log/check.h"
#include "absl/log/log.h"
#include "common/aes_gcm.h"
#include "services/host/connection.h"

namespace tactus {
namespace {

using netplay::DatagramFate;

bool FillSecret(void* bytes, size_t size) {
  return RAND_priv_bytes(static_cast<unsigned char*>(bytes), static_cast<int>(size)) == 1;
}

// The label in tactus_ignored_datagrams_total.
Metrics::IgnoredDatagram ReasonOf(DatagramFate fate) {
  using enum Metrics::IgnoredDatagram;
  if (fate == DatagramFate::kForged) return kForged;
  if (fate == DatagramFate::kReplayed) return kReplayed;
  if (fate == DatagramFate::kNewAddress) return kNewAddress;
  return fate == DatagramFate::kTooFast ? kTooFast : kNoStream;
}

}  // namespace

void DatagramRouter::Attach(DatagramSocket& socket, netplay::DatagramTarget target) {
  if (!FillSecret(token_key_.data(), token_key_.size())) {
    LOG(ERROR) << "play stays on streams, since OpenSSL has no random bytes for datagrams' keys";
    return;
  }
  SetTarget(std::move(target));
  socket_ = &socket;
}

void DatagramRouter::SetTarget(netplay::DatagramTarget target) {
  const std::lock_guard lock(mutex_);
  target_ = std::move(target);
}

netplay::DatagramTarget DatagramRouter::Target() {
  const std::lock_guard lock(mutex_);
  return target_;
}

DatagramRouter::Lane DatagramRouter::Open(netplay::Session& session,
                                          const std::weak_ptr<Connection>& connection) {
  using netplay::PacketProtection;
  if (socket_ == nullptr) return {};
  const std::string blank(netplay::Cipher::kKeyBytes, '\0');
  netplay::DatagramOffer offer{Target(), 0, blank, blank};
  if (offer.target.port == 0) return {};
  std::optional<PacketProtection> protection;
  if (FillSecret(&offer.ticket, sizeof offer.ticket) && FillSecret(offer.client_key.data(), blank.size()) &&
      FillSecret(offer.server_key.data(), blank.size()))
    protection = PacketProtection::Create(PacketProtection::Side::kServer, offer, MakeAesGcm);
  if (!protection) {
    LOG_EVERY_N_SEC(ERROR, 60)
        << "a client stays on its stream, since OpenSSL cannot make keys for AES-128-GCM";
    return {};
  }
  const uint64_t ticket = offer.ticket;
  if (const std::lock_guard lock(mutex_); !connections_.try_emplace(ticket, connection).second) return {};
  return {ticket, std::make_unique<netplay::ServerLane>(session, std::move(offer), *std::move(protection))};
}

void DatagramRouter::Close(uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  connections_.erase(ticket);
}

void DatagramRouter::Receive(const netplay::DatagramAddress& from, std::string_view packet) {
  const std::optional<uint64_t> ticket = netplay::TicketOf(packet);
  std::shared_ptr<Connection> connection;
  if (ticket) {
    const std::lock_guard lock(mutex_);
    if (const auto found = connections_.find(*ticket); found != connections_.end())
      connection = found->second.lock();
  }
  const auto token_for = [&](const netplay::DatagramAddress& address) { return TokenFor(*ticket, address); };
  const DatagramFate fate =
      connection == nullptr ? DatagramFate::kNoStream : connection->ReceiveDatagram(from, packet, token_for);
  fate == DatagramFate::kAccepted ? metrics_.received_datagrams.Add(1)
                                  : metrics_.RecordIgnored(ReasonOf(fate));
}

uint64_t DatagramRouter::TokenFor(uint64_t ticket, const netplay::DatagramAddress& address) const {
  std::array<uint8_t, sizeof ticket + sizeof address> text{};
  std::memcpy(text.data(), &ticket, sizeof ticket);
  std::memcpy(text.data() + sizeof ticket, address.data(), address.size());
  std::array<uint8_t, EVP_MAX_MD_SIZE> digest{};
  uint64_t token = 0;
  // A token that nobody can answer is the safe one to fail with.
  if (HMAC(EVP_sha256(), token_key_.data(), token_key_.size(), text.data(), text.size(), digest.data(),
           nullptr) == nullptr)
    CHECK(FillSecret(digest.data(), sizeof token));
  std::memcpy(&token, digest.data(), sizeof token);
  return token;
}

void DatagramRouter::Send(const DatagramBatch& batch) {
  metrics_.sent_datagrams.Add(std::ssize(batch.packets));
  socket_.load()->Send(batch);
}

void DatagramRouter::Poll() {
  if (DatagramSocket* const socket = socket_) socket->Poll();
}

}  // namespace tactus
