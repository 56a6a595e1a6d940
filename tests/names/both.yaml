# The game's own records and the built-ins of the same names, on one entity.
dimensions: 2
play: {time_limit: 4s}

prototypes:
  - type: entity
    id: Runner
    components:
      - {type: tactus.Position}
      - {type: tactus.Velocity}
      - {type: tactus.Radius, value: 0.25}
      - {type: tactus.MaxSpeed, value: 8}
      - {type: tactus.Ghost, mode: owner_predicted}
      - {type: Radius, value: 7}
      - {type: Position, own: 5}
      - {type: Collider, bounce: 0.5}
      - {type: Sight}

singletons:
  - {type: tactus.PlayerSpawn, prototype: Runner}

spawn:
  - {prototype: Runner, at: [2, 3]}
