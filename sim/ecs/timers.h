// Finds the timers that are due without looking at those that sleep.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "sim/base/text.h"
#include "sim/ecs/query.h"
#include "sim/ecs/world_core.h"

namespace tactus {

// A timer whose interval is shorter than a tick fires several times in it, up to this many. Any more
// wait for the next tick.
inline constexpr int kMaxFiringsPerTick = 1000;

namespace internal {

// T's one Timer or Countdown field.
template <class T>
struct TimerField {
  TimeSpan T::* deadline = nullptr;
  TimeSpan T::* interval = nullptr;
  bool repeats = false;

  static constexpr TimerField Find() {
    static_assert(TimerCount<T>() == 1, "EachDue needs a component with a Timer or Countdown field");
    static_assert(kOptions<T>.side != Side::kClientOnly,
                  "EachDue cannot find client-only components: use Each");
    TimerField found;
    ForEachField<T>([&]<class F>(const F& field) {
      if constexpr (std::is_same_v<MemberOf<F>, TimeSpan>) {
        if (field.interval != nullptr)
          found = {field.member, field.interval, field.options.deadline == DeadlineKind::kTimer};
      }
    });
    return found;
  }
};

template <class T, class Fn>
void Fire(WorldCore& core, Entity entity, T& component, TimeSpan now, Fn& fn) {
  constexpr auto kTimer = TimerField<T>::Find();
  if constexpr (!kTimer.repeats) return fn(entity, component);
  const auto is_enabled = [&] {
    return !kOptions<T>.enableable || core.storage().IsEnabled(entity, TypeOf<T>());
  };
  const bool was_enabled = is_enabled();
  for (int fired = 0; fired < kMaxFiringsPerTick && now >= component.*kTimer.deadline; ++fired) {
    if (component.*kTimer.interval <= TimeSpan()) {
      core.Fail(ErrorCode::kFailedPrecondition,
                Concat("the ", TypeOf<T>().name, " timer of ", core.state().Describe(entity),
                       " needs an interval above 0"));
    }
    const bool despawning = core.storage().ids(entity.domain()).Find(entity)->despawning;
    if (core.failed() || despawning || (was_enabled && !is_enabled())) return;
    component.*kTimer.deadline += component.*kTimer.interval;
    fn(entity, component);
  }
}

template <class Who, class T, class... Filters, class Fn>
void EachDue(WorldCore& core, Fn& fn) {
  CheckWrite<Who, T>();
  constexpr auto kDeadline = TimerField<T>::Find().deadline;
  const WorldCore::Scope scope(&core);
  const TimeSpan now = core.state().now();
  const uint32_t index = TypeIndex<T>();
  const auto may_be_due = [&](Table& table, uint32_t chunk) {
    return table.EarliestDeadline(chunk, table.ColumnOf(index)) <= now.raw();
  };
  bool visited = false;
  const auto fire = [&](Table& table, uint32_t chunk, uint32_t rows, auto accepts) {
    visited = true;
    const uint32_t column = table.ColumnOf(index);
    T* const components = reinterpret_cast<T*>(table.ColumnData(chunk, column));
    for (uint32_t row = 0; row < rows; ++row) {
      if (now < components[row].*kDeadline || !accepts(row)) continue;
      table.Touch(chunk, column, core.storage().mark());
      Fire(core, table.Entities(chunk)[row], components[row], now, fn);
    }
  };
  const auto note_earliest = [&](Table& table, uint32_t chunk, uint32_t rows, auto) {
    // The last visible chunk may have hidden rows too.
    if (table.has_hidden_rows() && chunk == table.ChunkOf(table.visible_size())) return;
    const uint32_t column = table.ColumnOf(index);
    const T* const components = reinterpret_cast<const T*>(table.ColumnData(chunk, column));
    TimeSpan earliest = TimeSpan::Max();
    for (uint32_t row = 0; row < rows; ++row) earliest = std::min(earliest, components[row].*kDeadline);
    table.EarliestDeadline(chunk, column) = earliest.raw();
  };
  using Due = Query<Who, With<T>, Filters...>;
  Due::Run(core.storage(), std::tuple<>(), fire, may_be_due);
  // Only now, and only outside other queries, is no reference left through which a write could go unseen.
  if (visited && core.IsOutermostScope()) Due::Run(core.storage(), std::tuple<>(), note_earliest, may_be_due);
}

}  // namespace internal
}  // namespace tactus
