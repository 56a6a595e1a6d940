// What an update brought, in the C API's structs.
#pragma once

#include <string>
#include <vector>

#include "clients/c/core/games.h"
#include "sim/netplay/client/client_session.h"
#include "sim/netplay/client/relay_session.h"
#include "tactus.h"

namespace tactus::capi {

class ShownNews {
 public:
  // The news must stay as it is until the next call. The schema can be null if it has no event.
  void Show(const netplay::ClientSession::News& news, const GameSchema* schema, bool hidden_appearances);
  tactus_news Describe() const;

 private:
  std::vector<tactus_event> events_;
  std::vector<tactus_appearance> appearances_;
  std::vector<std::string> desync_lines_;
  std::vector<const char*> desyncs_;
};

class ShownRelayNews {
 public:
  void Show(netplay::RelayNews news);
  tactus_relay_news Describe() const;

 private:
  netplay::RelayNews news_;
  std::vector<tactus_relay_input> inputs_;
  std::vector<tactus_relay_tick> ticks_;
  std::vector<tactus_relay_desync> desyncs_;
};

}  // namespace tactus::capi
