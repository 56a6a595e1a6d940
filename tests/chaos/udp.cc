#include "tests/chaos/udp.h"

#include <cstring>
#include <utility>

#include "services/host/write_batch.h"
#include "tests/chaos/machine/dice.h"
#include "tests/chaos/network.h"
#include "tests/chaos/tally.h"

namespace tactus::chaos {
namespace {

netplay::DatagramAddress AddressOf(size_t path, uint8_t mapping) {
  netplay::DatagramAddress address{};
  std::memcpy(address.data(), &path, sizeof path);
  address.back() = mapping;
  return address;
}

}  // namespace

size_t Udp::Connect() {
  paths_.emplace_back();
  return paths_.size() - 1;
}

template <class Packet>
void Udp::Carry(const Packet& packet, Duration blocked_until, std::multimap<Duration, Packet>& way) const {
  if (Now() < blocked_until || OneIn(plan_.lose_one_in)) return Count("datagrams lost");
  Count("datagrams carried");
  way.emplace(Now() + DrawDelay(plan_), packet);
  if (!OneIn(plan_.repeat_one_in)) return;
  Count("datagrams repeated");
  way.emplace(Now() + DrawDelay(plan_) + UpTo(2s), packet);
}

void Udp::SendUp(size_t path, std::string_view packet) {
  const Path& from = paths_[path];
  Carry(std::pair(AddressOf(path, from.mapping), std::string(packet)), from.up_blocked_until, up_);
  WakeAll(this);
}

void Udp::Send(const DatagramBatch& batch) {
  std::string_view bytes = batch.bytes;
  for (const auto& [to, size] : batch.packets) {
    if (size > 1200) Fail("a packet has more than 1,200 bytes");
    size_t number = 0;
    std::memcpy(&number, to.data(), sizeof number);
    Path& path = paths_[number];
    if (to == AddressOf(number, path.mapping))
      Carry(std::string(bytes.substr(0, size)), path.down_blocked_until, path.down);
    bytes.remove_prefix(size);
  }
}

void Udp::Poll() {
  const WriteBatch batch;
  while (router_ != nullptr && !up_.empty() && up_.begin()->first <= Now()) {
    const auto [from, packet] = std::move(up_.extract(up_.begin()).mapped());
    router_->Receive(from, packet);
  }
}

void Udp::Serve(DatagramRouter& router) {
  router_ = &router;
  for (Poll(); !closed_; Poll()) WaitOn(this, up_.empty() ? kForever : up_.begin()->first);
  router_ = nullptr;
}

void Udp::Close() {
  closed_ = true;
  WakeAll(this);
}

}  // namespace tactus::chaos
