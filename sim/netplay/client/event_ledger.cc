#include "sim/netplay/client/event_ledger.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace tactus::netplay {

std::vector<EventLedger::Open>::iterator EventLedger::Nearest(std::vector<Open>& open, int64_t tick) {
  const auto distance = [tick](const Open& o) {
    return std::pair(o.expected, std::max(o.tick - tick, tick - o.tick));
  };
  const auto nearest = std::ranges::min_element(open, std::less(), distance);
  return nearest != open.end() && nearest->expected ? open.end() : nearest;
}

void EventLedger::Confirm(Event event, std::vector<ClientEvent>& news) {
  const auto same = open_.empty() ? open_.end() : open_.find(KeyOf(event));
  if (same == open_.end())
    return news.push_back({std::move(event), EventStatus::kConfirmed, true, ++last_id_});
  const auto open = Nearest(same->second, event.tick);
  news.push_back({std::move(event), EventStatus::kConfirmed, false, open->id});
  same->second.erase(open);
  if (same->second.empty()) open_.erase(same);
}

void EventLedger::Predict(std::span<const Event> expected, int64_t confirmed_tick,
                          std::vector<ClientEvent>& news) {
  // Those that kept their tick go first, so that one that moved does not take their place.
  std::vector<const Event*> moved;
  for (const Event& event : expected) {
    std::vector<Open>& same = open_[KeyOf(event)];
    const auto open = Nearest(same, event.tick);
    if (open != same.end() && open->tick == event.tick) {
      open->expected = true;
    } else {
      moved.push_back(&event);
    }
  }
  for (const Event* event : moved) {
    std::vector<Open>& same = open_[KeyOf(*event)];
    if (const auto open = Nearest(same, event->tick); open != same.end()) {
      *open = {open->id, event->tick, true};
    } else {
      same.push_back({++last_id_, event->tick, true});
      news.push_back({*event, EventStatus::kPredicted, true, last_id_});
    }
  }
  CancelThrough(confirmed_tick - kGraceTicks, news);
}

void EventLedger::CancelAll(std::vector<ClientEvent>& news) { CancelThrough(INT64_MAX, news); }

void EventLedger::CancelThrough(int64_t tick, std::vector<ClientEvent>& news) {
  for (auto same = open_.begin(); same != open_.end();) {
    const auto& [type, lanes, player] = same->first;
    std::vector<Open> kept;
    for (const Open& open : same->second) {
      if (open.expected || open.tick > tick) {
        kept.push_back({open.id, open.tick});
      } else {
        news.push_back({{type, open.tick, lanes, player}, EventStatus::kCancelled, false, open.id});
      }
    }
    same->second = std::move(kept);
    same = same->second.empty() ? open_.erase(same) : std::next(same);
  }
}

}  // namespace tactus::netplay
