# Rigid bodies: a pile that a paddle stirs, two stacks, and one of each kind of joint.
tick_rate: 60
seed: 3
dimensions: 2
bounds: {min: [-21, -1], max: [21, 21]}

singletons:
  - {type: Physics, gravity: [0, -10]}

prototypes:
  - type: entity
    id: Fixture
    components:
      - type: Position
      - {type: Collider, shape: circle, radius: 0.3}
      - type: Ghost

  - type: entity
    id: Body
    abstract: true
    components:
      - type: Position
      - type: Facing
      - type: RigidBody
      - type: Ghost

  - {type: entity, id: Crate, parent: Body, components: [{type: Collider, shape: box, size: [1, 1]}]}
  - {type: entity, id: Brick, parent: Body, components: [{type: Collider, shape: box, size: [1.6, 0.8]}]}
  - {type: entity, id: Marble, parent: Body, components: [{type: Collider, shape: circle, radius: 0.45}]}
  - {type: entity, id: Pill, parent: Body, components: [{type: Collider, shape: capsule, size: [0.7, 0], radius: 0.3}]}
  - type: entity
    id: Gem
    parent: Body
    components:
      - {type: Collider, shape: polygon, points: [[0, 0.55], [-0.52, 0.17], [-0.32, -0.45], [0.32, -0.45], [0.52, 0.17]]}

  # A compound of two boxes, which a motor turns on a hinge.
  - type: entity
    id: Paddle
    parent: Body
    components:
      - {type: Collider, shape: box, size: [6, 0.3], radius: 0.1}
      - {type: ColliderParts, items: [{shape: box, size: [0.3, 6], radius: 0.1}]}
      - {type: Joint, kind: revolute, motor_speed: 40, motor_force: 5000}

  # A child that has a Joint starts at its offset, and is joined to its parent.
  - {type: entity, id: Hook, parent: Fixture, children: [Arm]}
  - type: entity
    id: Arm
    parent: Body
    children: [Forearm]
    components:
      - {type: Collider, shape: capsule, size: [2.5, 0], radius: 0.2}
      - {type: Attached, offset: [1.25, 0]}
      - {type: Joint, kind: revolute, anchor: [-1.25, 0]}
  - type: entity
    id: Forearm
    parent: Arm
    children: [Hammer]
    components:
      - {type: Attached, offset: [2.5, 0]}
  - type: entity
    id: Hammer
    parent: Body
    components:
      - {type: Collider, shape: box, size: [0.6, 1.2]}
      - {type: Attached, offset: [1.4, 0]}
      - {type: Joint, kind: weld}

  - {type: entity, id: Peg, parent: Fixture, children: [Weight]}
  - type: entity
    id: Weight
    parent: Body
    components:
      - {type: Collider, shape: circle, radius: 0.7}
      - {type: Attached, offset: [2, -3]}
      - {type: Joint, kind: distance, spring_hertz: 0.5, spring_damping: 0}

  - type: entity
    id: Lift
    parent: Body
    components:
      - {type: Collider, shape: box, size: [2, 0.4]}
      - {type: Joint, kind: prismatic, axis: 90, spring_hertz: 0.4, spring_damping: 0}

  - type: entity
    id: Cart
    parent: Body
    children: [RearWheel, FrontWheel]
    components:
      - {type: Collider, shape: polygon, points: [[-1.6, -0.2], [1.6, -0.2], [1.6, 0.2], [0.4, 0.8], [-1.4, 0.8]]}
  - type: entity
    id: RearWheel
    parent: Body
    components:
      - {type: Collider, shape: circle, radius: 0.5, friction: 1}
      - {type: Attached, offset: [-1, -0.7]}
      - {type: Joint, kind: wheel, spring_hertz: 4}
  - {type: entity, id: FrontWheel, parent: RearWheel, components: [{type: Attached, offset: [1, -0.7]}]}

spawn:
  - {prototype: Fixture, at: [0, -0.5], components: [{type: Collider, shape: box, size: [42, 1], radius: 0}]}
  # A bin on the left, and a valley on the right.
  - prototype: Fixture
    components:
      - {type: Collider, shape: chain, radius: 0.12}
      - {type: ColliderPoints, items: [[-19, 20], [-19, 4], [-16, 0], [-9, 0], [-6, 4], [-6, 11]]}
  - prototype: Fixture
    components:
      - {type: Collider, shape: chain, radius: 0.12}
      - type: ColliderPoints
        items: [[8.5, 2.6], [10, 1.3], [12, 0.4], [14, 0.1], [16, 0.4], [18, 1.3], [20, 3], [20.8, 4.5]]

  - {prototype: Paddle, at: [-12.5, 4.6]}
  - {prototype: Marble, count: 24, area: {min: [-18, 9], max: [-8, 20]}}
  - {prototype: Pill, count: 16, area: {min: [-18, 9], max: [-8, 20]}}
  - {prototype: Gem, count: 20, area: {min: [-18, 9], max: [-8, 20]}}

  - {prototype: Hook, at: [1, 14]}
  - {prototype: Peg, at: [11, 18]}
  - {prototype: Lift, at: [17.5, 14]}
  - {prototype: Cart, at: [17, 3]}

  - {prototype: Crate, at: [-1, 0.5]}
  - {prototype: Crate, at: [0, 0.5]}
  - {prototype: Crate, at: [1, 0.5]}
  - {prototype: Crate, at: [2, 0.5]}
  - {prototype: Crate, at: [3, 0.5]}
  - {prototype: Crate, at: [-0.5, 1.5]}
  - {prototype: Crate, at: [0.5, 1.5]}
  - {prototype: Crate, at: [1.5, 1.5]}
  - {prototype: Crate, at: [2.5, 1.5]}
  - {prototype: Crate, at: [0, 2.5]}
  - {prototype: Crate, at: [1, 2.5]}
  - {prototype: Crate, at: [2, 2.5]}
  - {prototype: Crate, at: [0.5, 3.5]}
  - {prototype: Crate, at: [1.5, 3.5]}
  - {prototype: Crate, at: [1, 4.5]}
  - {prototype: Brick, at: [6.5, 0.4]}
  - {prototype: Brick, at: [6.5, 1.2]}
  - {prototype: Brick, at: [6.5, 2]}
  - {prototype: Brick, at: [6.5, 2.8]}
  - {prototype: Brick, at: [6.5, 3.6]}
  - {prototype: Brick, at: [6.5, 4.4]}
