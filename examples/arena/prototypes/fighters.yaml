- type: entity
  id: Fighter
  abstract: true
  components:
    - type: Position
    - type: Velocity
    - type: Radius
      value: 0.6
    - type: MaxSpeed
      value: 6
    - type: Intent
    - type: Health
    - type: SpawnProtection
      duration: 2s
    - type: Armed
      sidearm: Pistol
    - type: Score
    - type: PredictionContext
    - type: Ghost

- type: entity
  id: Player
  parent: Fighter
  components:
    - type: Ghost
      mode: owner_predicted

- type: entity
  id: Rookie
  name: Rookie bot
  parent: Fighter
  components:
    - type: Bot
      aim_error: 2
      reaction_time: 300ms

- type: entity
  id: Veteran
  name: Veteran bot
  parent: Fighter
  components:
    - type: Bot
      aim_error: 0.5
      reaction_time: 150ms

- type: entity
  id: SpawnPoint
  name: Spawn point
  components:
    - type: Position
    - type: SpawnPoint
    - type: Ghost
