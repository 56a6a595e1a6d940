#include "sim/ecs/testing/model.h"

#include <algorithm>
#include <iterator>

namespace tactus::test {
namespace {

constexpr size_t kUsualSize = 40;

// The entity and its descendants.
std::vector<Entity> Family(const Model& model, Entity root) {
  std::vector<Entity> family = {root};
  for (size_t i = 0; i < family.size(); ++i) {
    for (const auto& [entity, state] : model.entities) {
      if (state.parent == family[i]) family.push_back(entity);
    }
  }
  return family;
}

Entity Pick(const Model& model, Random& random) {
  return std::next(model.entities.begin(), static_cast<int>(random.Below(model.entities.size())))->first;
}

void Tick(Model& model, World& world) {
  RunTicks(world, 1);
  WorldEditor(world).EachDue<Pulse>([](Entity, Pulse& pulse) { ++pulse.fired; });
  model.now += kTick;
  for (auto& [entity, state] : model.entities) {
    if (!state.pulse || state.paused_since) continue;
    for (; state.pulse->next_update <= model.now; ++state.pulse->fired)
      state.pulse->next_update += state.pulse->interval;
  }
}

void SetPaused(Model& model, Entity root, bool paused) {
  for (const Entity member : Family(model, root)) {
    ModelEntity& state = model.entities[member];
    if (paused == state.paused_since.has_value()) continue;
    if (!paused && state.pulse) state.pulse->next_update += model.now - *state.paused_since;
    state.paused_since = paused ? std::optional(model.now) : std::nullopt;
  }
}

void EditFamily(Model& model, WorldEditor<> edit, Entity entity, Random& random) {
  const std::vector<Entity> family = Family(model, entity);
  const Entity other = Pick(model, random);
  const uint64_t choice = random.Below(8);
  if (choice < 2) {
    for (const Entity member : family) model.entities.erase(member);
    edit.Despawn(entity);
  } else if (choice < 6) {
    SetPaused(model, entity, choice == 2);
    choice == 2 ? edit.Pause(entity) : edit.Unpause(entity);
  } else if (choice == 6 && std::ranges::count(family, other) == 0) {
    model.entities[entity].parent = other;
    edit.SetParent(entity, other);
  } else {
    model.entities[entity].parent.reset();
    edit.ClearParent(entity);
  }
}

void EditComponent(Model& model, WorldEditor<> edit, Entity entity, Random& random) {
  ModelEntity& state = model.entities[entity];
  const int64_t number = random.IntBetween(1, 60);
  const TimeSpan span = kTick * number / 4;
  switch (random.Below(10)) {
    case 0:
      return state.health = number, edit.Add(entity, Health{number});
    case 1:
      return state.health.reset(), edit.Remove<Health>(entity);
    case 2:
      if (state.health) edit.Edit<Health>(entity).current = *state.health = number;
      return;
    case 3:
      if (!state.shield_enabled) return state.shield_enabled = true, edit.Add<Shield>(entity);
      return state.shield_enabled = !*state.shield_enabled,
             edit.SetEnabled<Shield>(entity, *state.shield_enabled);
    case 4:
    case 5:
      if (!state.path) state.path = std::vector<int64_t>(), edit.AddBuffer<Waypoint>(entity);
      state.path->resize(number, Waypoint().x), state.path->push_back(number);
      return edit.EditItems<Waypoint>(entity).Resize(number),
             edit.EditItems<Waypoint>(entity).Append({number});
    case 6:
      return state.path.reset(), state.pulse.reset(), edit.Remove<Waypoint>(entity),
             edit.Remove<Pulse>(entity);
    case 7:
      if (state.pulse) edit.Edit<Pulse>(entity).next_update = state.pulse->next_update = model.now + span;
      return;
    default:
      return state.pulse = ModelPulse{span, state.paused_since.value_or(model.now) + span},
             edit.Add(entity, Pulse{span});
  }
}

}  // namespace

Model Model::Of(const WorldState& state) {
  const WorldView view(state);
  Model model{.now = state.now()};
  view.Each<IncludePaused, IncludeDisabled>(
      [&](Entity entity, const Health* health, const Pulse* pulse, const Paused* paused) {
        ModelEntity& seen = model.entities[entity];
        if (health != nullptr) seen.health = health->current;
        if (view.Has<Shield>(entity)) seen.shield_enabled = view.IsEnabled<Shield>(entity);
        if (const auto path = state.Read(entity, TypeOf<Waypoint>())) seen.path = path->lanes;
        if (pulse != nullptr) seen.pulse = ModelPulse{pulse->interval, pulse->next_update, pulse->fired};
        if (paused != nullptr) seen.paused_since = paused->since;
        seen.parent = view.ParentOf(entity);
      });
  return model;
}

void Model::EditWith(World& world, uint64_t seed) {
  Random random(seed);
  const WorldEditor edit(world);
  const uint64_t choice = random.Below(12);
  if (entities.empty() || (choice < 2 && entities.size() < kUsualSize)) {
    entities[edit.Spawn(Health{1})] = {.health = 1};
  } else if (choice < 4) {
    Tick(*this, world);
  } else if (choice < 7) {
    EditFamily(*this, edit, Pick(*this, random), random);
  } else if (choice < 11) {
    EditComponent(*this, edit, Pick(*this, random), random);
  } else {
    edit.Each<Without<Shield>>([](Health& health) { ++health.current; });
    for (auto& [entity, state] : entities) {
      if (state.health && !state.paused_since && state.shield_enabled != true) ++*state.health;
    }
  }
}

}  // namespace tactus::test
