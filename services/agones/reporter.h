#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "services/agones/sidecar.h"

namespace tactus::agones {

struct Report {
  bool live = true;
  bool ready = false;
  int64_t worlds = 0;
};

// Keeps a GameServer in step with this server. What the sidecar does not take is tried again at the next
// call, since it can start after the server. It has no lock or clock.
class Reporter {
 public:
  using Instant = std::chrono::steady_clock::time_point;
  // Gets the HOST:PORT that Agones has given one of the server's ports.
  using Advertise = std::function<absl::Status(std::string)>;

  static constexpr std::chrono::seconds kHealthPeriod{2};
  // An allocation changes the count and the state before its world is made, and the world may never come. So
  // both are looked at this often, and put right if they are wrong twice in a row.
  static constexpr std::chrono::seconds kReviewPeriod{15};

  // `advertise` is for the API's port, and `advertise_udp` for that of datagrams. Each is null if the server
  // does not need that address.
  Reporter(int sidecar_port, int64_t max_worlds, Advertise advertise, Advertise advertise_udp);

  // Call it a few times a second. It blocks on the sidecar.
  void Update(const Report& report, Instant now);
  // Has Agones remove the GameServer. No call may follow.
  void Shutdown();

 private:
  enum class State : uint8_t { kStarting, kReady, kAllocated };

  absl::Status Ping(Instant now);
  absl::Status FindAddress();
  absl::Status FindUdpAddress();
  absl::Status Review(Instant now);
  absl::Status Count(int64_t worlds);
  absl::Status Move(const Report& report);

  const Sidecar sidecar_;
  const int64_t max_worlds_;
  // Each is null once it has been done.
  Advertise advertise_;
  Advertise advertise_udp_;
  Instant next_ping_;
  // As the sidecar last took them.
  State state_ = State::kStarting;
  bool capacity_is_set_ = false;
  std::optional<int64_t> count_;
  Instant next_review_;
  // The last review found it otherwise.
  bool doubts_state_ = false;
  bool doubts_count_ = false;
  // The last that was logged.
  absl::Status trouble_;
};

}  // namespace tactus::agones
