# 2,000 swifts flock in 3 dimensions around a tower and a balloon, at about 30 above the ground.
tick_rate: 30
seed: 11
dimensions: 3
bounds: {min: [-60, -60, 0], max: [60, 60, 60]}

prototypes:
  - type: entity
    id: Swift
    components:
      - type: Position
      - type: Velocity
      - type: Facing
      - type: Pitch
      - type: Radius
        value: 0.3
      - type: MaxSpeed
        value: 10
      - type: Agility
        acceleration: 30
        turn_rate: 240
      - type: Neighbors
        range: 5
      - type: Separation
      - type: Alignment
      - type: Cohesion
      - type: KeepHeight
        height: 30
        tolerance: 20
        weight: 0.05
      - type: StayInBounds
        margin: 12
      - type: AvoidObstacles
        margin: 1
      - type: Ghost

  - type: entity
    id: Tower
    components:
      - type: Position
      - type: Obstacle
        shape: circle
        radius: 6
      - type: Ghost

  - type: entity
    id: Balloon
    components:
      - type: Position
      - type: Obstacle
        shape: sphere
        radius: 9
      - type: Ghost

spawn:
  - {prototype: Tower, at: [-20, -15, 0]}
  - {prototype: Balloon, at: [20, 15, 30]}
  - {prototype: Swift, count: 2000, speed: 8, area: {min: [-50, -50, 10], max: [50, 50, 50]}}
