#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "services/content/scene_loader.h"
#include "tests/e2e/process.h"

namespace tactus::bench {

// A real `tactus serve` on SQLite, with all its threads on one core. Any failure ends the program.
class PinnedServer {
 public:
  // It takes the last of this thread's cores, and leaves this thread, and those that it starts, the others.
  PinnedServer(const std::string& program, SceneSource scene);
  ~PinnedServer();

  int grpc_port() const { return grpc_port_; }
  int web_port() const { return web_port_; }

  static std::string WorldName(int index) { return "w" + std::to_string(index); }
  // Makes or deletes worlds, until it has those below this index.
  void Resize(int worlds);
  // By name and labels, as /metrics has them.
  std::map<std::string, double> Scrape() const;
  // Of its core, since the machine started.
  static double IdleSeconds();

 private:
  void Create(int index) const;
  void Delete(int index) const;
  void Call(const std::string& method, std::string request) const;

  const SceneSource scene_;
  const std::filesystem::path folder_;
  std::unique_ptr<e2e::Process> process_;
  int grpc_port_ = 0;
  int web_port_ = 0;
  std::string metrics_address_;
  int worlds_ = 0;
};

}  // namespace tactus::bench
