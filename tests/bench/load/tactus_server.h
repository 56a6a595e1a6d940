#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "services/content/scene_loader.h"
#include "tests/bench/load/link.h"
#include "tests/bench/load/subject.h"

namespace tactus::bench {

// How players reach our server.
enum class Route : uint8_t {
  kGrpc,
  kWebSocket,
  kUdp,  // Beside a WebSocket, as from C and C#.
  kUdpBesideGrpc,
};

// A real `tactus serve`, with its journal on SQLite. Every match is a world of the same scene.
class TactusServer final : public Subject {
 public:
  // `program` must have the game that this one has.
  TactusServer(const std::string& program, SceneSource source, Route route, ClientMode mode);

  void Resize(int matches) override;
  std::unique_ptr<LoadClient> Join(int match, int seat) override;
  std::optional<TickTotals> ReadTicks() const override;

 private:
  std::unique_ptr<Link> Connect() const;
  void Create(int index) const;
  void Delete(int index) const;
  void Call(const std::string& method, std::string request) const;

  const SceneSource source_;
  const Scene scene_;
  const Route route_;
  const ClientMode mode_;
  int grpc_port_ = 0;
  int web_port_ = 0;
  std::string metrics_address_;
  int worlds_ = 0;
};

}  // namespace tactus::bench
