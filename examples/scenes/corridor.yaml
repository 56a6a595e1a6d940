# Two crowds of 120 cross a corridor in opposite directions, round a pillar. Each keeps to its right,
# and settles in the hall at the far end.
tick_rate: 30
seed: 3
dimensions: 2
bounds: {min: [-45, -14], max: [45, 14]}

prototypes:
  - type: entity
    id: Walker
    abstract: true
    components:
      - type: Position
      - type: Velocity
      - type: Facing
      - type: Radius
        value: 0.25
      - type: MaxSpeed
        value: 2
      - type: Separation
        range: 1.2
      - type: AvoidObstacles
        look_ahead: 0.75s
        margin: 0.1
        priority: 30  # After Separation.
      - type: FollowPath
        radius: 5
      - type: Ghost

  - type: entity
    id: Eastbound
    parent: Walker
    components:
      - type: PathPoints
        items: [[-14, -2], [22, -2], [35, 0]]

  - type: entity
    id: Westbound
    parent: Walker
    components:
      - type: PathPoints
        items: [[14, 2], [-22, 2], [-35, 0]]

  - type: entity
    id: Scenery
    abstract: true
    components:
      - type: Position
      - type: Ghost
        mode: predicted  # So that a player's avatar can be predicted against it.

  - type: entity
    id: Block
    parent: Scenery
    components:
      - type: Obstacle
        shape: box
        size: [26, 10]
        radius: 2

  - type: entity
    id: Pillar
    parent: Scenery
    components:
      - type: Obstacle
        shape: circle
        radius: 1

spawn:
  - {prototype: Block, at: [0, 13]}
  - {prototype: Block, at: [0, -13]}
  - {prototype: Pillar, at: [0, 0]}
  - {prototype: Eastbound, count: 120, area: {min: [-44, -10], max: [-20, 10]}}
  - {prototype: Westbound, count: 120, area: {min: [20, -10], max: [44, 10]}}
