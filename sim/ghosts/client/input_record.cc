#include "sim/ghosts/client/input_record.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "sim/ghosts/client/ghost_picture.h"

namespace tactus::internal {

bool InputRecord::Add(int64_t tick, PlayerInput input) {
  bool changes = false;
  bool replaces_same_tick = false;
  for (; !inputs_.empty() && inputs_.back().tick >= tick; inputs_.pop_back()) {
    changes = changes || inputs_.back().input != input;
    replaces_same_tick = inputs_.back().tick == tick;
  }
  const bool repeats = !inputs_.empty() && inputs_.back().input == input;
  if (!repeats) inputs_.push_back({tick, std::move(input)});
  if (inputs_.size() > kMaxEntries) inputs_.pop_front();
  return changes || (!repeats && !replaces_same_tick);
}

void InputRecord::Add(int64_t tick, GameCommand command) {
  commands_.insert(std::ranges::upper_bound(commands_, tick, std::less(), &Order::tick),
                   {tick, std::move(command)});
  if (commands_.size() > kMaxEntries) commands_.pop_front();
}

void InputRecord::DropThrough(int64_t tick) {
  while (inputs_.size() > 1 && inputs_[1].tick <= tick + 1) inputs_.pop_front();
  while (!commands_.empty() && commands_.front().tick <= tick) commands_.pop_front();
}

void InputRecord::Fill(int64_t tick, Frame& frame) const {
  frame.commands.clear();
  for (const Order& order : std::ranges::equal_range(commands_, tick, std::less(), &Order::tick))
    frame.commands.push_back({order.command});
  const auto later = std::ranges::upper_bound(inputs_, tick, std::less(), &Input::tick);
  frame.inputs.resize(later == inputs_.begin() ? 0 : 1);
  if (later != inputs_.begin()) frame.inputs[0] = std::prev(later)->input;
}

void InputRecord::AppendReferences(const Game& game, std::vector<Entity>& entities) const {
  for (const Input& entry : inputs_)
    internal::AppendReferences(game.input_type(), entry.input.lanes, entities);
  for (const Order& order : commands_)
    internal::AppendReferences(order.command.value.type, order.command.value.lanes, entities);
}

void AppendReferences(const RecordType* type, std::span<const Lane> lanes, std::vector<Entity>& entities) {
  if (type == nullptr || lanes.size() != type->lane_count) return;
  for (const uint32_t lane : type->entity_lanes) {
    if (lanes[lane] != 0) entities.push_back(EntityIn(lanes[lane]));
  }
}

}  // namespace tactus::internal
