prototypes:
  - type: entity
    id: Tortoise
    components:
      - type: Age
      - type: Ghost

spawn:
  - prototype: Tortoise
    at: [0, 0]
