# A free-for-all of six bots and whoever joins.
game: arena
tick_rate: 30
seed: 3
dimensions: 2
bounds: {min: [-20, -20], max: [20, 20]}
max_entities: 4096
play: {max_players: 128}
include: [prototypes]

singletons:
  - type: MatchRules
    avatar: Player
    respawn_delay: 3s
    kills_to_win: 10

spawn:
  - {prototype: SpawnPoint, at: [-17, -17]}
  - {prototype: SpawnPoint, at: [17, -17]}
  - {prototype: SpawnPoint, at: [17, 17]}
  - {prototype: SpawnPoint, at: [-17, 17]}

  - {prototype: HealthPad, at: [-10, 0]}
  - {prototype: HealthPad, at: [10, 0]}
  - {prototype: WeaponPad, at: [0, -10]}
  - {prototype: WeaponPad, at: [0, 10]}

  - {prototype: Rookie, count: 4, area: {min: [-18, -18], max: [18, 18]}}
  - {prototype: Veteran, count: 2, area: {min: [-18, -18], max: [18, 18]}}
