# It names every built-in in full, so it means the same to every game.
dimensions: 2
play: {lag_compensation: 250ms}
replication:
  overrides: [{path: tactus.Position.value, steps: 256}]

prototypes:
  - type: entity
    id: Runner
    components:
      - {type: tactus.Position}
      - {type: tactus.Velocity}
      - {type: tactus.Facing}
      - {type: tactus.Radius, value: 0.25}
      - {type: tactus.MaxSpeed, value: 8}
      - {type: tactus.LagCompensated}
      - {type: tactus.Ghost, mode: owner_predicted}
  - type: entity
    id: Chaser
    components:
      - {type: tactus.Position}
      - {type: tactus.Velocity}
      - {type: tactus.Seek, target: [500, 0]}
      - {type: Wander}
      - {type: tactus.Ghost}

singletons:
  - {type: tactus.PlayerSpawn, prototype: Runner}

spawn:
  - {prototype: Chaser, count: 3, area: {min: [-5, -5], max: [5, 5]}}
