#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "sim/ecs/frame_report.h"

namespace tactus::netplay {

struct TimedEvent {
  int64_t tick = 0;
  std::optional<PlayerId> recipient;
  RecordValue value;
};

// What goes with one client's snapshot.
struct EventBatch {
  std::vector<std::shared_ptr<const TimedEvent>> events;
  int64_t missed = 0;
};

// A world's newest events for players, kept for clients that skip frames.
class EventHistory {
 public:
  static constexpr size_t kMaxEvents = 2 * FrameReport::kMaxEvents;

  // A point in the history.
  struct Mark {
    // How many events came before it, and how many more their frames had no room for.
    int64_t recorded = 0;
    int64_t dropped = 0;
  };

  Mark end() const { return end_; }

  void Record(const FrameReport& report, int64_t tick) {
    for (size_t i = 0; i < report.event_count(); ++i) {
      const PlayerEvent event = report.event(i);
      if (events_.size() == kMaxEvents) events_.pop_front();
      const RecordValue value{.type = event.type, .lanes = {event.lanes.begin(), event.lanes.end()}};
      events_.push_back(std::make_shared<TimedEvent>(TimedEvent{tick, event.recipient, value}));
    }
    end_.recorded += report.event_count();
    end_.dropped += report.dropped_events;
  }

  // What is forgotten counts as missed.
  void Forget() { events_.clear(); }

  // The events between two marks that are for everyone, or for `player`.
  EventBatch Collect(Mark from, Mark to, std::optional<PlayerId> player) const {
    const int64_t oldest = end_.recorded - std::ssize(events_);
    const int64_t first = std::clamp(oldest, from.recorded, to.recorded);
    EventBatch batch{.missed = first - from.recorded + to.dropped - from.dropped};
    for (int64_t i = first; i < to.recorded; ++i) {
      const std::shared_ptr<const TimedEvent>& event = events_[i - oldest];
      if (!event->recipient || event->recipient == player) batch.events.push_back(event);
    }
    return batch;
  }

 private:
  std::deque<std::shared_ptr<const TimedEvent>> events_;
  Mark end_;
};

}  // namespace tactus::netplay
