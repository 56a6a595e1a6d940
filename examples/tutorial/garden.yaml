tick_rate: 30

prototypes:
  - type: entity
    id: Sunflower
    components:
      - type: Plant
        full_height: 3
        interval: 500ms
      - type: Ghost

spawn:
  - prototype: Sunflower
    at: [2, 3]
