#include "clients/c/core/snapshot_source.h"

#include <utility>
#include <vector>

#include "sim/ghosts/client/mirror.h"
#include "sim/ghosts/codec/packed_decoder.h"

namespace tactus::capi {
namespace {

// The most that a scene can allow, which a snapshot does not say.
constexpr int32_t kMostEntities = 16'000'000;

// Its mirror never ends a frame, so no system runs on content that is only partly there.
class SnapshotSource final : public Source {
 public:
  explicit SnapshotSource(World world) : mirror_(std::move(world)) {}

  Status Load(const GhostSnapshot& snapshot) {
    TACTUS_RETURN_IF_ERROR(CheckReceivedTick(snapshot.tick));
    mirror_.BeginFrame(snapshot.tick, snapshot.frame, snapshot.paused);
    internal::GhostSample sample;
    std::vector<Lane> scratch;
    for (const std::shared_ptr<const GhostSection>& section : snapshot.sections) {
      TACTUS_RETURN_IF_ERROR(mirror_.CheckIds(section->layout->key().domain, *section->ids));
      TACTUS_ASSIGN_OR_RETURN(sample.binding, mirror_.Bind(*section->layout));
      for (uint32_t row = 0; row < section->size(); ++row) {
        sample.binding->ReadSample({section.get(), row}, sample.lanes, scratch);
        sample.written = false;
        mirror_.Show((*section->ids)[row], {&sample});
      }
    }
    return {};
  }

  Status Update(TimeSpan /*now*/) override { return {}; }
  netplay::DrawnWorld drawn() const override {
    return {.state = &mirror_.state(), .tick = mirror_.state().tick()};
  }
  const News& news() const override { return news_; }
  tactus_status status() const override {
    return {.player = -1,
            .state = TACTUS_STATE_CONNECTED,
            .tick_rate = mirror_.state().content().settings().tick_rate,
            .message = "",
            .resume_token = ""};
  }

 private:
  internal::Mirror mirror_;
  News news_;
};

Result<std::shared_ptr<const Content>> ContentOf(const std::shared_ptr<const Game>& game,
                                                 const GhostSchema& schema) {
  const WorldSettings settings{
      .tick_rate = schema.tick_rate(), .dimensions = schema.dimensions(), .max_entities = kMostEntities};
  std::vector<EntityPrototype> prototypes;
  for (const GhostPrototype& prototype : schema.prototypes()) prototypes.push_back({.id = prototype.id});
  TACTUS_ASSIGN_OR_RETURN(const std::shared_ptr<const Content> bare,
                          Content::Create(game, settings, prototypes));
  // A value that names one of the game's own prototypes would be refused, and is left out.
  for (size_t i = 0; i < prototypes.size(); ++i) {
    for (const GhostPrototype::Value& value : schema.prototypes()[i].values) {
      const RecordType* const type = schema.components()[value.component].record;
      if (bare->CheckAuthored({.type = type, .lanes = value.lanes}).ok())
        prototypes[i].components.push_back({type, value.lanes, value.enabled});
    }
  }
  return Content::Create(game, settings, std::move(prototypes));
}

}  // namespace

Result<std::unique_ptr<Source>> OpenSnapshot(const Games& games, std::string_view schema,
                                             std::string_view packed) {
  Status refusal;
  for (const GameSchema& candidate : games.schemas()) {
    const auto decoded = GhostSchema::Decode(schema, candidate.game().get());
    if (!decoded.ok()) {
      if (refusal.ok()) refusal = decoded.status();
      continue;
    }
    TACTUS_ASSIGN_OR_RETURN(const GhostUpdate update, PackedDecoder(*decoded).Decode(1, packed));
    TACTUS_ASSIGN_OR_RETURN(std::shared_ptr<const Content> content, ContentOf(candidate.game(), **decoded));
    TACTUS_ASSIGN_OR_RETURN(World world,
                            World::Create({std::move(content)}, {.role = WorldOptions::Role::kMirror}));
    auto source = std::make_unique<SnapshotSource>(std::move(world));
    TACTUS_RETURN_IF_ERROR(source->Load(*update.snapshot));
    return source;
  }
  return refusal;
}

}  // namespace tactus::capi
