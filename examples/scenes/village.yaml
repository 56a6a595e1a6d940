# Markers and icons. The mill is entity 1, and its icon 2 resolves to it:
#
#   tactus marker select village --player 1 --entity 2
#   tactus marker list village --camera 0,-40,30 --up 0,3,4
tick_rate: 30
seed: 5
bounds: {min: [-20, -20, 0], max: [20, 20, 0]}

prototypes:
  - type: entity
    id: NoWorkers
    components:
      - type: Icon
        image: no-workers
        priority: 200

  - type: entity
    id: Mill
    children: [NoWorkers]
    components:
      - type: Position
      - type: Ghost

  - type: entity
    id: Villager
    components:
      - type: Position
      - type: Ghost

  - type: entity
    id: SelectionPin
    components:
      - type: Icon
        image: pin

  - type: entity
    id: FollowEye
    components:
      - type: Icon
        image: eye
        min_size: 0.03

singletons:
  - type: MarkerSettings
    selected: {prototype: SelectionPin}
    followed: {prototype: FollowEye, appear: 500ms, disappear: 250ms}

spawn:
  - prototype: Mill
    at: [0, 0, 0]
  - prototype: Villager
    count: 20
    area: {min: [-15, -15, 0], max: [15, 15, 0]}
    speed: 2
