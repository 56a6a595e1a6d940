# Every released key of a scene and of a prototype, but `include`. Add to it, and change nothing.
game: tactus
tick_rate: 60
dimensions: 2
seed: 1
bounds: {min: [0, 0], max: [10, 10]}
max_entities: 100

replication:
  max_view_radius: 5
  free_view: false
  max_snapshot_bytes: 1000
  overrides:
    - {path: Position, steps: 1000}
    - {path: Velocity.value, send_to: owner, only_for: predicted}

play:
  modes: [ghost, lockstep, rollback]
  pacing: strict
  input_timeout: 1s
  max_players: 8
  hold_seat: 10s
  hash_interval: 5
  lag_compensation: 100ms
  time_limit: 5m
  pause_when_empty: true
  expire_after: 10m

prototypes:
  - {type: entity, id: Thing, abstract: true, components: [{type: Position}, {type: Velocity}]}
  - {type: entity, id: Wheel, parent: Thing}
  - type: entity
    id: !type:CreateVariants {values: [Cart, Wagon]}
    parent: [Thing]
    name: A vehicle
    description: It rolls.
    suffix: Test
    categories: [Vehicles]
    children: [Wheel]

singletons:
  - {type: PlayerSpawn, prototype: Cart}

spawn:
  - {prototype: Cart, at: [1, 1], components: [{type: Radius, value: 2}]}
  - {prototype: Wagon, count: 2, area: {min: [0, 0], max: [5, 5]}, speed: 1}
