#include "clients/cpp/delayed_stream.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "sim/math/random.h"

namespace tactus::internal {
namespace {

using std::chrono::milliseconds;

class DelayedStream final : public PlayStream {
 public:
  DelayedStream(Dialer& dialer, const std::string& redirect, const SimulatedNetwork& network, uint64_t seed)
      : dialer_(dialer), network_(network), random_(seed), stream_(dialer.Dial(redirect)) {}

  Received Take() override {
    Pump();
    Received received;
    for (const TimeSpan now = dialer_.Now(); !coming_.empty() && coming_.front().time <= now;
         coming_.pop_front())
      received.arrivals.push_back(std::move(coming_.front()));
    for (const TimeSpan now = dialer_.Now(); FirstTime(coming_datagrams_) <= now;) {
      auto datagram = coming_datagrams_.extract(coming_datagrams_.begin());
      received.datagrams.push_back({std::move(datagram.mapped()), datagram.key()});
    }
    if (coming_.empty()) received.end = end_;
    return received;
  }

  void Wait(milliseconds timeout) override {
    const TimeSpan deadline = dialer_.Now() + TimeSpan::Milliseconds(timeout.count());
    for (Pump(); !end_ || !coming_.empty(); Pump()) {
      const TimeSpan now = dialer_.Now();
      const TimeSpan until = std::min({deadline, FirstTime(coming_), FirstTime(coming_datagrams_)});
      if (now >= until) return;
      const milliseconds step =
          CeilMilliseconds(std::min({until, FirstTime(going_), FirstTime(going_datagrams_)}) - now);
      end_ || is_full() ? dialer_.Sleep(step) : stream_->Wait(step);
    }
  }

  bool CanSend() const override { return !end_ && going_.size() < kMaxHeld; }
  void Send(std::vector<netplay::ClientMessage> batch) override {
    if (!batch.empty()) going_.push_back({std::move(batch), Delay(dialer_.Now(), last_going_)});
    Pump();
  }

  absl::Status Close(milliseconds timeout) override {
    for (Departure& departure : std::exchange(going_, {})) stream_->Send(std::move(departure.batch));
    return stream_->Close(timeout);
  }
  void Cancel() override { stream_->Cancel(); }

  void SendDatagram(const netplay::DatagramTarget& target, std::string_view packet) override {
    target_ = target;
    Carry(std::string(packet), dialer_.Now(), going_datagrams_);
    Pump();
  }

  uint64_t bytes_received() const override { return stream_->bytes_received(); }
  uint64_t bytes_sent() const override { return stream_->bytes_sent(); }

 private:
  // In each direction.
  static constexpr size_t kMaxHeld = 4096;

  // A model of Linux's TCP, under a game that sends 30 packets a second.
  static constexpr TimeSpan kNextPacket = TimeSpan::Milliseconds(33);
  static constexpr TimeSpan kShortestTimeout = TimeSpan::Milliseconds(200);
  static constexpr int kMaxTries = 10;

  // By when they arrive.
  using Datagrams = std::multimap<TimeSpan, std::string>;
  struct Departure {
    std::vector<netplay::ClientMessage> batch;
    TimeSpan time;
  };

  bool is_full() const { return coming_.size() >= kMaxHeld; }

  template <class T>
  static TimeSpan FirstTime(const std::deque<T>& held) {
    return held.empty() ? TimeSpan::Max() : held.front().time;
  }
  static TimeSpan FirstTime(const Datagrams& held) {
    return held.empty() ? TimeSpan::Max() : held.begin()->first;
  }

  TimeSpan DrawRoundTrip() {
    const int64_t jitter = TimeSpan::Milliseconds(std::max<int64_t>(network_.jitter.count(), 0)).raw();
    return std::max(TimeSpan::Milliseconds(network_.round_trip.count()) +
                        TimeSpan::FromRaw(random_.IntBetween(-jitter, jitter)),
                    TimeSpan());
  }

  bool DrawLoss() {
    constexpr int64_t kStepsPerPercent = 10'000;
    return network_.loss_percent > 0 &&
           static_cast<double>(random_.IntBetween(0, 100 * kStepsPerPercent - 1)) <
               network_.loss_percent * kStepsPerPercent;
  }

  // When a message of the stream arrives.
  TimeSpan Delay(TimeSpan from, TimeSpan& last) {
    TimeSpan arrival = from + DrawRoundTrip() / 2;
    // TCP learns of a loss from the answer to a later packet. If the second try is lost too, a timer must
    // tell it.
    TimeSpan wait = kNextPacket;
    for (int tries = 1; tries < kMaxTries && DrawLoss(); ++tries) {
      arrival += DrawRoundTrip() + wait;
      wait = std::max(wait * 2, kShortestTimeout);
    }
    return last = std::max(last, arrival);
  }

  void Carry(std::string packet, TimeSpan from, Datagrams& held) {
    if (!DrawLoss() && held.size() < kMaxHeld) held.emplace(from + DrawRoundTrip() / 2, std::move(packet));
  }

  void Pump() {
    for (const TimeSpan now = dialer_.Now(); !going_.empty() && going_.front().time <= now;
         going_.pop_front())
      stream_->Send(std::move(going_.front().batch));
    for (const TimeSpan now = dialer_.Now(); FirstTime(going_datagrams_) <= now;)
      stream_->SendDatagram(target_, going_datagrams_.extract(going_datagrams_.begin()).mapped());
    if (is_full()) return;
    Received received = stream_->Take();
    for (Arrival& arrival : received.arrivals)
      coming_.push_back({std::move(arrival.message), Delay(arrival.time, last_coming_)});
    for (Datagram& datagram : received.datagrams)
      Carry(std::move(datagram.packet), datagram.time, coming_datagrams_);
    end_ = std::move(received.end);
  }

  Dialer& dialer_;
  SimulatedNetwork network_;
  Random random_;
  std::unique_ptr<PlayStream> stream_;
  std::deque<Departure> going_;
  std::deque<Arrival> coming_;
  netplay::DatagramTarget target_;
  Datagrams going_datagrams_;
  Datagrams coming_datagrams_;
  TimeSpan last_going_;
  TimeSpan last_coming_;
  std::optional<absl::Status> end_;
};

class DelayingDialer final : public Dialer {
 public:
  DelayingDialer(std::unique_ptr<Dialer> dialer, const SimulatedNetwork& network)
      : dialer_(std::move(dialer)), network_(network) {}

  TimeSpan Now() const override { return dialer_->Now(); }
  void Sleep(milliseconds duration) override { dialer_->Sleep(duration); }
  std::unique_ptr<PlayStream> Dial(const std::string& redirect) override {
    return std::make_unique<DelayedStream>(*dialer_, redirect, network_, network_.seed++);
  }
  uint64_t NewSeed() override { return dialer_->NewSeed(); }

 private:
  std::unique_ptr<Dialer> dialer_;
  SimulatedNetwork network_;
};

}  // namespace

std::unique_ptr<Dialer> WithDelay(std::unique_ptr<Dialer> dialer, const SimulatedNetwork& network) {
  if (network.round_trip <= milliseconds::zero() && network.jitter <= milliseconds::zero() &&
      network.loss_percent <= 0)
    return dialer;
  return std::make_unique<DelayingDialer>(std::move(dialer), network);
}

}  // namespace tactus::internal
