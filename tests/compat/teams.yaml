# Two teams of players, and a unit with orders for each of players 1 and 2.
dimensions: 2
seed: 99
prototypes:
  - type: entity
    id: Runner
    components: [{type: Position}, {type: MaxSpeed, value: 8}, {type: RandomStream}]
  - type: entity
    id: Unit
    components: [{type: Position}, {type: Velocity}, {type: FollowPath, loop: true}, {type: Ghost}]
singletons:
  - {type: PlayerSpawn, prototype: Runner}
spawn:
  - prototype: Unit
    components: [{type: GhostOwner, player: 1}, {type: PathPoints, items: [[10, 0], [10, 10]]}]
  - prototype: Unit
    components: [{type: GhostOwner, player: 2}, {type: PathPoints, items: [[-10, 0], [-10, 10]]}]
