prototypes:
  - type: entity
    id: Hare
    components:
      - type: Position
      - type: Velocity
      - type: Racer
      - type: Ghost

spawn:
  - prototype: Hare
    at: [0, 0]
