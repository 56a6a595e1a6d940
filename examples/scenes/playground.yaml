# A playable world with no code. Each player who joins gets a runner, and steers it with the built-in move input.
tick_rate: 30
seed: 3
dimensions: 2
bounds: {min: [-30, -30], max: [30, 30]}

play:
  max_players: 128
  lag_compensation: 250ms

prototypes:
  - type: entity
    id: Runner
    components:
      - type: Position
      - type: Velocity
      - type: Facing
      - type: Radius
      - type: MaxSpeed
        value: 8
      - type: LagCompensated
      - type: Ghost
        mode: owner_predicted

  - type: entity
    id: Ball
    components:
      - type: Position
      - type: Radius
        value: 0.3
      - type: LagCompensated
      - type: Ghost

singletons:
  - type: PlayerSpawn
    prototype: Runner
    area: {min: [-5, -5], max: [5, 5]}
    teams:
      - {team: 0, area: {min: [-28, -5], max: [-20, 5]}}
      - {team: 1, area: {min: [20, -5], max: [28, 5]}}

spawn:
  - prototype: Ball
    count: 12
    area: {min: [-25, -25], max: [25, 25]}
    speed: 4
