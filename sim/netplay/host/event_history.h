#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "sim/ecs/world.h"
#include "sim/ghosts/server/event_screen.h"

namespace tactus::netplay {

struct TimedEvent {
  int64_t tick = 0;
  std::optional<PlayerId> recipient;
  RecordValue value;
  EventScreen::Admitted admitted;

  bool IsFor(EventScreen::ClientId client, std::optional<PlayerId> player) const {
    return admitted ? std::ranges::binary_search(*admitted, client) : !recipient || recipient == player;
  }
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

  // Takes the events of the world's last step, with whom the screen admits to each.
  void Record(const World& world, EventScreen& screen) {
    screen.Screen(world, [&](const PlayerEvent& event, EventScreen::Admitted admitted) {
      if (admitted && admitted->empty()) return;
      if (events_.size() == kMaxEvents) events_.pop_front();
      RecordValue value{.type = event.type, .lanes = {event.lanes.begin(), event.lanes.end()}};
      events_.push_back(std::make_shared<TimedEvent>(
          TimedEvent{world.state().tick(), event.recipient, std::move(value), std::move(admitted)}));
      ++end_.recorded;
    });
    end_.dropped += world.report().dropped_events;
  }

  // Forgets the events that every client has had.
  void ForgetBefore(Mark mark) {
    while (!events_.empty() && end_.recorded - std::ssize(events_) < mark.recorded) events_.pop_front();
  }

  // What is forgotten counts as missed.
  void Forget() { events_.clear(); }

  // The events between two marks that are for one client, whose player is `player`.
  EventBatch Collect(Mark from, Mark to, EventScreen::ClientId client, std::optional<PlayerId> player) const {
    const int64_t oldest = end_.recorded - std::ssize(events_);
    const int64_t first = std::clamp(oldest, from.recorded, to.recorded);
    EventBatch batch{.missed = first - from.recorded + to.dropped - from.dropped};
    for (int64_t i = first; i < to.recorded; ++i) {
      const std::shared_ptr<const TimedEvent>& event = events_[i - oldest];
      if (event->IsFor(client, player)) batch.events.push_back(event);
    }
    return batch;
  }

 private:
  std::deque<std::shared_ptr<const TimedEvent>> events_;
  Mark end_;
};

}  // namespace tactus::netplay
