#include "sim/ecs/frame_report.h"

#include "sim/base/text.h"

namespace tactus {

PlayerEvent FrameReport::event(size_t index) const {
  const StoredEvent& event = events_[index];
  return {event.type, event.to, event.to.player,
          std::span(event_lanes_).subspan(event.first_lane, event.type->lane_count)};
}

LogEntry FrameReport::log_entry(size_t index) const {
  const auto [category, message, end] = log_[index];
  const std::string_view text = log_text_;
  return {text.substr(category, message - category), text.substr(message, end - message)};
}

void FrameReport::Clear() {
  commands.clear();
  refused_inputs = dropped_events = dropped_log_entries = 0;
  events_.clear();
  event_lanes_.clear();
  log_.clear();
  log_text_.clear();
}

void FrameReport::AddEvent(const RecordType& type, const void* event, const Recipients& to) {
  if (events_.size() == kMaxEvents) {
    ++dropped_events;
    return;
  }
  const size_t first_lane = event_lanes_.size();
  events_.push_back({&type, to, first_lane});
  event_lanes_.resize(first_lane + type.lane_count);
  type.pack(event, 1, event_lanes_.data() + first_lane);
}

void FrameReport::AddLogEntry(std::string_view category, std::string_view message) {
  if (log_.size() == kMaxLogEntries) {
    ++dropped_log_entries;
    return;
  }
  const auto append = [&](std::string_view text) {
    log_text_.append(text.substr(0, ValidTextLength(text.substr(0, kMaxMessageBytes))));
    return log_text_.size();
  };
  // A braced list is evaluated from left to right.
  log_.push_back({log_text_.size(), append(category), append(message)});
}

}  // namespace tactus
