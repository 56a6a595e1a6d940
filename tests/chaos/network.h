// How clients and admins reach the servers.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "clients/cpp/play_stream.h"
#include "google/protobuf/message.h"
#include "tests/chaos/cluster.h"

namespace tactus::chaos {

class Stream;

// One way.
inline Duration DrawDelay(const Plan& plan) { return plan.latency + UpTo(plan.jitter); }

// What this process's clock showed at a true time.
inline TimeSpan ClientTime(Duration time) {
  return TimeSpan::FromRaw(MulDiv(ThisProcess().ClockAt(time).count(), TimeSpan::kUnitsPerSecond, 1s / 1ns));
}

class Network {
 public:
  Network(const Plan& plan, Cluster& cluster) : plan_(plan), cluster_(cluster) {}

  // Its streams go to any server, as through a balancer, and then where they are told.
  std::unique_ptr<internal::Dialer> NewDialer();
  // Null if none is open.
  Stream* AnyStream();

  // `method` is as in "WorldService/GetWorld". One that runs out of time can still be done, even much later.
  absl::Status Call(Server& server, std::string_view method, const google::protobuf::Message& request,
                    google::protobuf::Message& response);
  // One in so many requests is held up for seconds, and as many answers are lost. 0 for none.
  void SpoilCalls(int64_t one_in) { spoil_one_in_ = one_in; }

 private:
  class Dialer;

  const Plan& plan_;
  Cluster& cluster_;
  std::vector<std::shared_ptr<Stream>> streams_;
  int64_t spoil_one_in_ = 0;
};

}  // namespace tactus::chaos
