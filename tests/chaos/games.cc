#include "tests/chaos/games.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "examples/arena/arena.h"
#include "examples/arena/controls.h"
#include "sim/ecs/system.h"
#include "sim/systems/builtins.h"
#include "sim/systems/move_input.h"
#include "tests/chaos/machine/dice.h"

namespace tactus::chaos {
namespace {

constexpr std::string_view kFlock = R"(
dimensions: $0
singletons: [{type: Ledger}, {type: PlayerSpawn, prototype: Runner}]
prototypes:
  - {type: entity, id: Token, components: [{type: Position}, {type: Ghost}]}
  - {type: entity, id: Runner, components: [{type: Position}]}
  - type: entity
    id: Bird
    components: [{type: Position}, {type: Velocity}, {type: Facing}, {type: MaxSpeed, value: 6}, {type: Separation},
                 {type: Alignment}, {type: Wander}, {type: StayInBounds}, {type: Ghost}]
  - {type: entity, id: Chick, parent: Bird, components: [{type: Lifetime, duration: 900ms}]}
  - type: entity
    id: Nest
    components: [{type: Position}, {type: Spawner, prototype: Chick, interval: 250ms}, {type: Ghost}]
spawn:
  - {prototype: Nest, at: [3, 3]}
  - {prototype: Bird, count: $1, area: {min: [-9, -9], max: [9, 9]}}
)";

constexpr std::string_view kArena = R"(
dimensions: 2
bounds: {min: [-12, -12], max: [12, 12]}
include: [prototypes]
singletons: [{type: Ledger}, {type: MatchRules, avatar: Player, respawn_delay: 1s, kills_to_win: 3}]
prototypes:
  - {type: entity, id: Token, components: [{type: Position}, {type: Ghost}]}
spawn:
  - {prototype: SpawnPoint, at: [-9, -9]}
  - {prototype: SpawnPoint, at: [9, 9]}
  - {prototype: HealthPad, at: [-5, 0]}
  - {prototype: WeaponPad, at: [5, 0]}
  - {prototype: Veteran, count: $0, area: {min: [-9, -9], max: [9, 9]}}
)";

class LedgerSystem : public System<LedgerSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Ledger"); }
  void Initialize() override { Subscribe<&LedgerSystem::OnSerial>(); }

 private:
  Status OnSerial(PlayerId player, const Serial& serial) {
    if (serial.number == 0) return InvalidArgument(std::string(kBad));
    Ledger& ledger = world().EditSingleton<Ledger>();
    while (ledger.last.Append(0)) (void)(ledger.history.Append(0) && ledger.applied.Append(0));
    if (serial.number <= ledger.last[player]) return InvalidArgument(std::string(kRepeated));
    ledger.last[player] = serial.number;
    const int64_t applied = ledger.AppliedIn(serial.history, player);
    if (applied < serial.known) return InvalidArgument(std::string(kLost));
    if (serial.history == 0) return {};
    ledger.history[player] = serial.history;
    ledger.applied[player] = applied + 1;
    return {};
  }
};

void AddLedger(GameBuilder& game) { game.Add<Serial, Ledger, LedgerSystem>(); }

std::shared_ptr<const Game> built_ins;
std::shared_ptr<const Game> arena_game;
SceneSource arena_source;

}  // namespace

void PrepareGames() {
  built_ins = *BuildGame(AddLedger);
  arena_game = *BuildGame([](GameBuilder& game) {
    arena::DefineArena(game);
    AddLedger(game);
  });
  arena_source = ReadSceneSource("examples/arena/arena.yaml").value();
}

const std::shared_ptr<const Game>& GameOf(GameKind kind) {
  return kind == GameKind::kArena ? arena_game : built_ins;
}

SceneSource DrawScene(GameKind kind, std::string_view settings) {
  const int64_t seed = Between(1, 1000);
  const std::string head = absl::StrCat(settings, "\nseed: ", seed);
  if (kind == GameKind::kArena)
    return {{arena_source.scene.path, head + absl::Substitute(kArena, Between(1, 3))}, arena_source.included};
  const int64_t dimensions = Between(2, 3);
  const int64_t birds = kind == GameKind::kRelay ? 1 : Between(1, 24);
  const std::string_view bounds = dimensions == 2 ? "\nbounds: {min: [-12, -12], max: [12, 12]}"
                                                  : "\nbounds: {min: [-12, -12, -4], max: [12, 12, 4]}";
  return {{"flock.yaml", absl::StrCat(head, bounds, absl::Substitute(kFlock, dimensions, birds))}};
}

RecordValue DrawInput(GameKind kind) {
  const Vec2 move = Dice().Direction2();
  if (kind != GameKind::kArena) return ToValue(MoveInput{ToVec3(move)});
  const Angle aim = Dice().NextAngle();
  return ToValue(arena::Controls{move, aim, OneIn(3)});
}

}  // namespace tactus::chaos
