#include "sim/ecs/schema/deadlines.h"

#include <algorithm>

#include "sim/base/function_ref.h"
#include "sim/math/wide.h"

namespace tactus::internal {
namespace {

// Gets a deadline, and its interval if it has one.
using DeadlineVisitor = FunctionRef<void(Lane& deadline, const Lane* interval)>;

void Visit(const TypeInfo& type, std::span<Lane> lanes, DeadlineVisitor visit) {
  for (size_t i = 0; type.element && i < type.ItemCount(lanes); ++i)
    Visit(*type.element, type.Item(lanes, i), visit);
  for (const FieldInfo& field : type.fields) {
    const std::span<Lane> own = field.In(lanes);
    if (field.options.deadline == DeadlineKind::kNone) {
      Visit(field.type, own, visit);
    } else if (field.type.kind != TypeKind::kOptional || own[0] != 0) {
      const bool is_plain = field.options.deadline == DeadlineKind::kPlain;
      visit(own.back(), is_plain ? nullptr : &lanes[field.interval_lane]);
    }
  }
}

void VisitRecords(const RecordType& type, std::span<Lane> lanes, DeadlineVisitor visit) {
  if (!type.has_deadlines) return;
  for (size_t at = 0; at < lanes.size(); at += type.lane_count)
    Visit(type, lanes.subspan(at, type.lane_count), visit);
}

}  // namespace

void StartDelays(const RecordType& type, std::span<Lane> lanes, TimeSpan now) {
  VisitRecords(type, lanes, [&](Lane& deadline, const Lane*) {
    if (deadline != 0) deadline = SaturatingAdd(deadline, now.raw());
  });
}

void ArmDeadlines(const RecordType& type, std::span<Lane> lanes, TimeSpan now) {
  VisitRecords(type, lanes, [&](Lane& deadline, const Lane* interval) {
    if (deadline == 0) deadline = SaturatingAdd(now.raw(), interval == nullptr ? 0 : *interval);
  });
}

void DisarmOutdatedDeadlines(const RecordType& type, std::span<Lane> lanes, std::span<const Lane> before) {
  VisitRecords(type, lanes.first(std::min(lanes.size(), before.size())),
               [&](Lane& deadline, const Lane* interval) {
                 const auto is_changed = [&](const Lane* lane) {
                   return *lane != before[static_cast<size_t>(lane - lanes.data())];
                 };
                 if (interval != nullptr && is_changed(interval) && !is_changed(&deadline) &&
                     deadline != TimeSpan::Max().raw())
                   deadline = 0;
               });
}

void ShiftDeadlines(const RecordType& type, std::span<Lane> lanes, TimeSpan shift) {
  VisitRecords(type, lanes,
               [&](Lane& deadline, const Lane*) { deadline = SaturatingAdd(deadline, shift.raw()); });
}

}  // namespace tactus::internal
