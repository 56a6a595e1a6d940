#include "clients/c/core/news.h"

#include <utility>

namespace tactus::capi {
namespace {

static_assert(TACTUS_EVENT_CANCELLED == static_cast<int>(netplay::EventStatus::kCancelled));
static_assert(TACTUS_RENAMED_FROM == static_cast<int>(GhostAppearance::Reason::kRenamedFrom));

template <class Items>
uint32_t CountOf(const Items& items) {
  return static_cast<uint32_t>(items.size());
}

const uint8_t* BytesOf(const std::string& bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }

}  // namespace

void ShownNews::Show(const netplay::ClientSession::News& news, const GameSchema* schema,
                     bool hidden_appearances) {
  events_.clear();
  for (const netplay::ClientEvent& event : news.events) {
    const bool is_known =
        schema != nullptr && event.record != nullptr && event.record->lane_count == event.lanes.size();
    events_.push_back({.id = event.id,
                       .tick = event.tick,
                       .player = event.player.value_or(-1),
                       .status = static_cast<int32_t>(event.status),
                       .is_new = event.is_new ? 1 : 0,
                       .record = is_known ? static_cast<int32_t>(schema->NumberOf(*event.record)) : -1,
                       .lane_count = CountOf(event.lanes),
                       .lanes = event.lanes.data(),
                       .type = event.type.c_str()});
  }
  appearances_.clear();
  for (const GhostAppearance& appearance : news.appearances) {
    if (appearance.ghost.domain() == Domain::kHidden && !hidden_appearances) continue;
    appearances_.push_back({.entity = appearance.ghost.id(),
                            .other = appearance.other.value_or(Entity()).id(),
                            .reason = static_cast<int32_t>(appearance.reason),
                            .entered = appearance.appeared() ? 1 : 0});
  }
  desync_lines_.clear();
  desyncs_.clear();
  for (const netplay::Desync& desync : news.desyncs) desync_lines_.push_back(desync.ToString());
  for (const std::string& line : desync_lines_) desyncs_.push_back(line.c_str());
}

tactus_news ShownNews::Describe() const {
  return {events_.data(),        CountOf(events_), appearances_.data(),
          CountOf(appearances_), desyncs_.data(),  CountOf(desyncs_)};
}

void ShownRelayNews::Show(netplay::RelayNews news) {
  news_ = std::move(news);
  inputs_.clear();
  ticks_.clear();
  desyncs_.clear();
  for (const netplay::RelayTick& tick : news_.ticks) {
    for (const netplay::RelayInput& input : tick.inputs)
      inputs_.push_back({input.player, input.substituted ? 1 : 0, CountOf(input.data), BytesOf(input.data)});
  }
  const tactus_relay_input* inputs = inputs_.data();
  for (const netplay::RelayTick& tick : news_.ticks) {
    ticks_.push_back({tick.tick, inputs, CountOf(tick.inputs)});
    inputs += tick.inputs.size();
  }
  for (const netplay::RelayDesync& desync : news_.desyncs)
    desyncs_.push_back({desync.tick, desync.own, desync.majority.value_or(0), desync.majority ? 1 : 0});
}

tactus_relay_news ShownRelayNews::Describe() const {
  return {.state_tick = news_.state ? news_.state->tick : -1,
          .state = news_.state ? BytesOf(news_.state->data) : nullptr,
          .state_size = news_.state ? CountOf(news_.state->data) : 0,
          .ticks = ticks_.data(),
          .tick_count = CountOf(ticks_),
          .wants_state = news_.wants_state ? 1 : 0,
          .desyncs = desyncs_.data(),
          .desync_count = CountOf(desyncs_)};
}

}  // namespace tactus::capi
