# Three a side, with rigid bodies. Bots play until players take their places.
game: football
tick_rate: 60
seed: 3
dimensions: 2
bounds: {min: [-21.5, -12], max: [21.5, 12]}
max_entities: 256
play:
  max_players: 6
  modes: [ghost, lockstep, rollback]

singletons:
  - {type: FootballRules, goals_to_win: 3, rematch: true}
  - {type: Scoreboard}

prototypes:
  - type: entity
    id: Walls
    components:
      - type: Position
      - {type: Collider, shape: chain, radius: 0.12, friction: 0.2}
      # Anticlockwise, around the pitch and both nets. The corners are cut, so that the ball cannot lodge there.
      - type: ColliderPoints
        items: [[-15, -11], [15, -11], [18, -8], [18, -3.5], [20.5, -3.5], [20.5, 3.5], [18, 3.5], [18, 8],
                [15, 11], [-15, 11], [-18, 8], [-18, 3.5], [-20.5, 3.5], [-20.5, -3.5], [-18, -3.5], [-18, -8],
                [-15, -11]]
      - type: Ghost

  # It stands on the goal line, and faces into its net. The ball meets the sensor once all of it is over the line.
  - type: entity
    id: Goal
    components:
      - type: Position
      - type: Facing
      - type: Goal
      - {type: Collider, shape: box, size: [1.3, 6.6], offset: [1.65, 0], sensor: true}
      - type: ColliderParts
        items:
          - {shape: circle, radius: 0.35, offset: [0, 3.5]}
          - {shape: circle, radius: 0.35, offset: [0, -3.5]}
      - type: Ghost

  - type: entity
    id: Ball
    components:
      - type: Position
      - type: Velocity
      - type: Facing
      - type: Ball
      - {type: Collider, shape: circle, radius: 0.5, density: 0.3, restitution: 0.9, friction: 0.3, notify: true}
      - {type: RigidBody, linear_damping: 0.5, angular_damping: 0.8, bullet: true}
      - {type: Ghost, mode: predicted}

  - type: entity
    id: Blue
    components:
      - type: Position
      - type: Velocity
      - {type: Footballer, team: blue}
      - type: Intent
      - type: Bot
      - {type: Collider, shape: circle, radius: 0.8, friction: 0.2}
      - {type: RigidBody, fixed_rotation: true}
      - {type: Ghost, mode: predicted}

  - type: entity
    id: Red
    parent: Blue
    components:
      - {type: Footballer, team: red}

spawn:
  - {prototype: Ball, at: [0, 0]}
  - {prototype: Blue, at: [-5, 0], components: [{type: Footballer, home: [-5, 0]}]}
  - {prototype: Blue, at: [-9, 5], components: [{type: Footballer, home: [-9, 5]}]}
  - {prototype: Blue, at: [-15, -2], components: [{type: Footballer, home: [-15, -2]}]}
  - {prototype: Red, at: [5, 0], components: [{type: Footballer, home: [5, 0]}]}
  - {prototype: Red, at: [9, -5], components: [{type: Footballer, home: [9, -5]}]}
  - {prototype: Red, at: [15, 2], components: [{type: Footballer, home: [15, 2]}]}
  - {prototype: Walls}
  - {prototype: Goal, at: [-18, 0], components: [{type: Goal, team: blue}, {type: Facing, value: 180}]}
  - {prototype: Goal, at: [18, 0], components: [{type: Goal, team: red}]}
