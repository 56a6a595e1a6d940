#include "sim/ghosts/server/ghost_rules.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"

namespace tactus {

Status GhostRules::CheckInTime(std::string_view what) const {
  return finished_ ? FailedPrecondition(Concat(what, " was registered too late: the game is already built"))
                   : Status();
}

Status GhostRules::Refuse(Status error) {
  if (first_error_.ok()) first_error_ = error;
  return error;
}

Status GhostRules::SetRelevancyRule(RelevancyRule rule) {
  TACTUS_RETURN_IF_ERROR(CheckInTime("a relevancy rule"));
  if (relevancy_rule_ != nullptr) return Refuse(AlreadyExists("a game has one relevancy rule"));
  relevancy_rule_ = rule;
  return {};
}

Status GhostRules::AddSerializer(GhostSerializer serializer) {
  TACTUS_RETURN_IF_ERROR(CheckInTime("a ghost serializer"));
  if (std::ranges::count(serializers_, serializer.ghost_type, &GhostSerializer::ghost_type) > 0) {
    return Refuse(
        AlreadyExists(Concat("the ghost type ", serializer.ghost_type, " has a serializer already")));
  }
  for (const std::vector<const RecordType*>& components : serializer.order) {
    for (const RecordType* type : components) {
      if (IsReplicated(*type) && !type->is_buffer() && std::ranges::count(components, type) == 1) continue;
      return Refuse(InvalidArgument(Concat("a serializer's order cannot have ", type->name,
                                           ": it is a buffer, is not replicated, or comes twice")));
    }
  }
  serializers_.push_back(std::move(serializer));
  return {};
}

Status GhostRules::AddNeedRule(GhostNeedRule rule) {
  TACTUS_RETURN_IF_ERROR(CheckInTime("a rule for what ghosts need"));
  need_rules_.push_back(rule);
  return {};
}

GhostNeed GhostRules::NeedOf(std::span<const RecordType* const> components) const {
  GhostNeed need = GhostNeed::kNothing;
  for (const GhostNeedRule rule : need_rules_) need = std::max(need, rule(components));
  return need;
}

Status GhostRules::Finish(const Game& game) {
  finished_ = true;
  for (const GhostSerializer& serializer : serializers_) {
    for (const std::vector<const RecordType*>& components : serializer.order) {
      for (const RecordType* type : components) {
        if (!game.Has(*type))
          return InvalidArgument(
              Concat("a serializer lists ", type->name, ", which was not added to the game"));
      }
    }
  }
  return first_error_;
}

}  // namespace tactus
