# Four wolves chase the nearest of 300 deer among rocks. The deer herd together, and scatter from a wolf.
# The wolves are faster, but turn more slowly.
tick_rate: 30
seed: 5
dimensions: 2
bounds: {min: [0, 0], max: [120, 80]}

prototypes:
  - type: entity
    id: Animal
    abstract: true
    components:
      - type: Position
      - type: Velocity
      - type: Facing
      - type: Radius
        value: 0.4
      - type: AvoidObstacles
      - type: StayInBounds
      - type: Ghost

  - type: entity
    id: Deer
    parent: Animal
    components:
      - type: SteeringGroups
        bits: 1
      - type: MaxSpeed
        value: 7
      - type: Separation
        range: 1.6
      - type: Alignment
        groups: 1
        field_of_view: 270
      - type: Cohesion
        groups: 1
        field_of_view: 270
      - type: Evade
        groups: 2
        range: 10
      - type: Wander
        pace: 0.3

  - type: entity
    id: Wolf
    parent: Animal
    components:
      - type: SteeringGroups
        bits: 2
      - type: MaxSpeed
        value: 8
      - type: Agility
        acceleration: 10
        turn_rate: 120
      - type: Separation
        range: 3
        groups: 2
      - type: Pursue
        groups: 1
        range: 30
        look_ahead: 1s
      - type: Wander
        pace: 0.5

  - type: entity
    id: Rock
    components:
      - type: Position
      - type: Obstacle
        radius: 3
      - type: Ghost
        mode: predicted

spawn:
  - {prototype: Rock, count: 8, area: {min: [15, 15], max: [105, 65]}}
  - {prototype: Deer, count: 300, area: {min: [40, 10], max: [110, 70]}}
  - {prototype: Wolf, count: 4, area: {min: [5, 5], max: [12, 75]}}
