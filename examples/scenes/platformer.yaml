# A platformer with no code. The built-in input walks, jumps, and drops through the thin platforms.
tick_rate: 60
seed: 5
dimensions: 2
bounds: {min: [0, 0], max: [44, 17]}

play:
  max_players: 8

prototypes:
  - type: entity
    id: Hero
    components:
      - {type: Position}
      - {type: Velocity}
      - {type: Character}
      # Heroes are on a layer that they do not collide with, so players pass each other.
      - {type: Collider, shape: capsule, radius: 0.4, size: [0, 0.6], layers: 2, collides_with: 1}
      - {type: Ghost, mode: owner_predicted}

  - type: entity
    id: Level
    components:
      - {type: Position}
      - {type: Collider, shape: tiles}
      - {type: Ghost}
      - type: ColliderTiles
        items:
          - '############################################'
          - '#..........................................#'
          - '#..........................................#'
          - '#..........................................#'
          - '#........===...............................#'
          - '#....##\..................../#\............#'
          - '#....#########.............#####..===......#'
          - '#.....#######..........................#####'
          - '#..........................................#'
          - '#.............................====...===...#'
          - '#..........................................#'
          - '#..............................====..../####'
          - '#...................................../#####'
          - '#......../###\................====.../######'
          - '#......./#####\...................../#######'
          - '############################################'
          - '############################################'

  - type: entity
    id: Ferry
    components:
      - {type: Position}
      - {type: Velocity}
      - {type: Facing}
      - {type: RigidBody, motion: kinematic}
      - {type: Collider, shape: box, size: [3, 0.4], one_way: true}
      - {type: Shuttle, to: [25.3, 10.8], period: 8s, wait: 750ms}
      - {type: Ghost}

  - type: entity
    id: Lift
    parent: Ferry
    components:
      - {type: Shuttle, to: [3, 11.8]}

  # A hero can push it, so clients predict it.
  - type: entity
    id: Crate
    components:
      - {type: Position}
      - {type: Velocity}
      - {type: Facing}
      - {type: RigidBody}
      - {type: Collider, shape: box, size: [1, 1]}
      - {type: Ghost, mode: predicted}

  - type: entity
    id: Ball
    components:
      - {type: Position}
      - {type: Velocity}
      - {type: Facing}
      - {type: RigidBody, angular_damping: 1}
      - {type: Collider, shape: circle, radius: 0.6, density: 0.3, restitution: 0.6}
      - {type: Ghost, mode: predicted}

  - type: entity
    id: Seesaw
    parent: Crate
    components:
      - {type: Collider, size: [7, 0.25]}
      - {type: RigidBody, angular_damping: 1}
      - {type: Joint, kind: revolute}

  - type: entity
    id: Pivot
    components:
      - {type: Position}
      - {type: Collider, shape: polygon, points: [[-0.5, 0], [0.5, 0], [0, 0.75]]}
      - {type: Ghost}

singletons:
  - {type: Physics, gravity: [0, -30]}
  - {type: PlayerSpawn, prototype: Hero, area: {min: [5, 3], max: [7, 3]}}

spawn:
  - {prototype: Level, at: [0, 0]}
  - {prototype: Lift, at: [3, 1.8]}
  - {prototype: Ferry, at: [15.7, 10.8]}
  - {prototype: Pivot, at: [25, 2]}
  - {prototype: Seesaw, at: [25, 2.9]}
  - {prototype: Crate, at: [17, 2.5]}
  - {prototype: Crate, at: [18.1, 2.5]}
  - {prototype: Crate, at: [17.55, 3.5]}
  - {prototype: Crate, at: [27.5, 3.6]}
  - {prototype: Ball, at: [11.5, 11.6]}
