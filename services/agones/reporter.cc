#include "services/agones/reporter.h"

#include <algorithm>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "sim/base/text.h"

namespace tactus::agones {
namespace {

constexpr std::string_view kCounter = "worlds";
constexpr std::string_view kPortName = "grpc";
constexpr std::string_view kUdpPortName = "udp";

}  // namespace

Reporter::Reporter(int sidecar_port, int64_t max_worlds, Advertise advertise, Advertise advertise_udp)
    : sidecar_(sidecar_port),
      max_worlds_(max_worlds),
      advertise_(std::move(advertise)),
      advertise_udp_(std::move(advertise_udp)) {}

void Reporter::Update(const Report& report, Instant now) {
  // A GameServer that lacks the counter or the port still gets the rest.
  absl::Status status = report.live ? Ping(now) : absl::OkStatus();
  status.Update(Review(now));
  status.Update(Count(report.worlds));
  // This comes before Ready, since a client that joins without it stays on its stream.
  status.Update(FindUdpAddress());
  status.Update(Move(report));
  status.Update(FindAddress());
  if (std::exchange(trouble_, status) == status) return;
  LOG_IF(WARNING, !status.ok()) << "Agones: " << status.message() << "; trying again";
  LOG_IF(INFO, status.ok()) << "Agones: the sidecar is up to date";
}

void Reporter::Shutdown() {
  const absl::Status status = sidecar_.Shutdown();
  LOG_IF(WARNING, !status.ok()) << "Agones: " << status.message();
}

absl::Status Reporter::Ping(Instant now) {
  if (now < next_ping_) return absl::OkStatus();
  RETURN_IF_ERROR(sidecar_.Health());
  next_ping_ = now + kHealthPeriod;
  return absl::OkStatus();
}

absl::Status Reporter::FindAddress() {
  if (advertise_ == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::optional<std::string> address, sidecar_.PublicAddress(kPortName));
  if (!address) {
    return absl::NotFoundError(absl::StrCat("the GameServer has no port named ", Quote(kPortName),
                                            "; add one, or give --advertise"));
  }
  RETURN_IF_ERROR(advertise_(*address));
  advertise_ = nullptr;
  LOG(INFO) << "Agones: clients reach this server at " << *address;
  return absl::OkStatus();
}

absl::Status Reporter::FindUdpAddress() {
  if (advertise_udp_ == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::optional<std::string> address, sidecar_.PublicAddress(kUdpPortName));
  if (address) {
    RETURN_IF_ERROR(advertise_udp_(*address));
    LOG(INFO) << "Agones: clients send datagrams to " << *address;
  } else {
    // A GameServer's ports never change, so there is no use in asking again.
    LOG(WARNING) << "Agones: play stays on streams, since the GameServer has no port named "
                 << Quote(kUdpPortName) << "; add one, or give --udp-advertise or --udp off";
  }
  advertise_udp_ = nullptr;
  return absl::OkStatus();
}

absl::Status Reporter::Review(Instant now) {
  if (state_ == State::kStarting || now < next_review_) return absl::OkStatus();
  next_review_ = now + kReviewPeriod;
  const auto is_wrong_again = [](bool is_wrong, bool& doubts) {
    const bool doubted = std::exchange(doubts, is_wrong && !doubts);
    return is_wrong && doubted;
  };
  ASSIGN_OR_RETURN(const std::string state, sidecar_.State());
  const State seen = state == "Ready" ? State::kReady : state == "Allocated" ? State::kAllocated : state_;
  if (is_wrong_again(seen != state_, doubts_state_)) state_ = seen;
  if (!count_) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t count, sidecar_.Count(kCounter));
  if (is_wrong_again(count != count_, doubts_count_)) count_ = count;
  return absl::OkStatus();
}

absl::Status Reporter::Count(int64_t worlds) {
  if (!capacity_is_set_) RETURN_IF_ERROR(sidecar_.UpdateCounter(kCounter, "capacity", max_worlds_));
  capacity_is_set_ = true;
  // A server with a store of its own brings back every world, whatever its limit.
  const int64_t count = std::min(worlds, max_worlds_);
  if (count_ == count) return absl::OkStatus();
  RETURN_IF_ERROR(sidecar_.UpdateCounter(kCounter, "count", count));
  count_ = count;
  doubts_count_ = false;
  return absl::OkStatus();
}

// Agones deletes a Ready server at will, so one that has a world must be Allocated, however it came by it.
absl::Status Reporter::Move(const Report& report) {
  const bool is_empty_again = state_ == State::kAllocated && report.worlds == 0;
  if (report.ready && (state_ == State::kStarting || is_empty_again)) {
    RETURN_IF_ERROR(sidecar_.Ready());
    state_ = State::kReady;
    LOG(INFO) << "Agones: this server is Ready";
  }
  if (state_ == State::kReady && report.worlds > 0) {
    RETURN_IF_ERROR(sidecar_.Allocate());
    state_ = State::kAllocated;
    LOG(INFO) << "Agones: this server is Allocated";
  }
  return absl::OkStatus();
}

}  // namespace tactus::agones
