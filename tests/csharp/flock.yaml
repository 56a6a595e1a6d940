# 10,000 entities that move, for ReadBench.cs.
game: zoo
dimensions: 2
bounds: {min: [0, 0], max: [183, 183]}

prototypes:
  - type: entity
    id: Starling
    components:
      - type: Position
      - type: Velocity

spawn:
  - {prototype: Starling, count: 10000, area: {min: [0, 0], max: [183, 183]}, speed: 6}
