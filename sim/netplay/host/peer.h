#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/netplay/host/session.h"

namespace tactus::netplay {

// A client's session, as its world reaches it. Whoever owns the session adds the locks and the transport.
class Peer {
 public:
  virtual ~Peer() = default;

  virtual const Hello& hello() const = 0;
  // Gives `use` the session to itself. Whatever that leaves to write is written soon after.
  virtual void Access(FunctionRef<void(Session&)> use) = 0;
  // As Session::End.
  virtual void End(Ending ending) = 0;
};

using PeerPtr = std::shared_ptr<Peer>;

// Of things that each have a `peer`.
template <class Client>
std::vector<PeerPtr> PeersOf(const std::vector<Client>& clients) {
  std::vector<PeerPtr> peers;
  peers.reserve(clients.size());
  for (const Client& client : clients) peers.push_back(client.peer);
  return peers;
}

inline void Refuse(Peer& peer, const Status& cause) {
  peer.End({EndReason::kRefused, cause.message(), cause.code()});
}

// Hears what a world's host has to say. It is called on the world's thread.
class HostObserver {
 public:
  virtual ~HostObserver() = default;

  // For the admin log. It can hold a client's text.
  virtual void Log(std::string_view category, std::string_view message) = 0;
  virtual void OnDesync() = 0;
};

}  // namespace tactus::netplay
