#include "sim/ghosts/client/test_server.h"

namespace tactus::test {
namespace {

class WatchSystem : public System<WatchSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Watch").ClientOnly(); }
  void Initialize() override {
    Subscribe<&WatchSystem::OnComponentInitEvent>();
    Subscribe<&WatchSystem::OnComponentShutdownEvent>();
  }
  void Update() override { ++sightings().updates; }

 private:
  void OnComponentInitEvent(Entity, const Health&, const ComponentInitEvent&) { ++sightings().added; }
  void OnComponentShutdownEvent(Entity, const Health&, const ComponentShutdownEvent&) {
    ++sightings().removed;
  }
};

void ExpectMirrorsRow(const WorldState& mirror, const GhostSection& section, uint32_t row) {
  const Entity ghost = (*section.ids)[row];
  ASSERT_TRUE(mirror.IsAlive(ghost)) << ghost.id();
  if (section.IsHeld(row)) return;
  std::vector<RecordValue> expected;
  for (const GhostLayout::Part& part : section.layout->parts()) {
    expected.push_back({part.component->record, {}, section.IsEnabled(part, row)});
    section.Read(part, row, expected.back().lanes);
  }
  EXPECT_TRUE(mirror.ReadAll(ghost) == expected) << mirror.Describe(ghost);
}

}  // namespace

Sightings& sightings() {
  static Sightings seen;
  return seen;
}

TestServer::TestServer(const GhostStreamOptions& options)
    : world(MakeWorld<Aim, WatchSystem>({}, {.seed = 11})),
      replicator(*Replicator::Create(world.state().shared_content())),
      stream(options) {
  sightings() = {};
}

Entity TestServer::Spawn(Fixed x, GhostMode mode, EntityProtoId prototype) {
  return edit().Spawn(prototype, Position{{x, 0, 0}}, Ghost{.mode = mode});
}

GhostStream::Packed TestServer::Pack() {
  replicator->SetState(world.state());
  return stream.NextPacked(*replicator);
}

void ExpectMirrors(const WorldState& mirror, const GhostSnapshot& snapshot) {
  EXPECT_EQ(mirror.entity_count() + mirror.entity_count(Domain::kHidden), snapshot.ghost_count());
  for (const auto& section : snapshot.sections) {
    for (uint32_t row = 0; row < section->size(); ++row) ExpectMirrorsRow(mirror, *section, row);
  }
}

}  // namespace tactus::test
