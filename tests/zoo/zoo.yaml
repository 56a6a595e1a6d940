game: zoo
tick_rate: 30
dimensions: 3

prototypes:
  - type: weapon
    id: Club
    damage: 12

  - type: entity
    id: Grunt
    components:
      - type: Position
      - type: Ghost
      - type: Health
        current: 40
      - type: Hostile

  - type: entity
    id: Exhibit
    components:
      - type: Position
      - type: Facing
        value: 90
      - type: Ghost
      - type: Health
      - type: Shield
        enabled: false
      - type: Path
        items: [3, {}, 5]
      - type: Radius
      - type: tactus.Radius
        value: 0.5
      - type: World
        class: 10
        hitPoints: 50
        mood: 2d
      - type: Chest
        prize: {count: 2}
        weight: null
      - type: Everything
        i64: -9000000000
        u64: 18446744073709551615
        fixed: -1.5
        vec2: [1, 2]
        vec3: [3, 4, 5.25]
        span: 250ms
        weapon: Club
        box: {min: [-1, -2, -3], max: [1, 2, 3]}
        loot: [null, {rare: true}]
        angle: 270
        i32: -2147483648
        u32: 4294967295
        i16: -32768
        u16: 65535
        i8: -128
        u8: 255
        flag: true
        team: green
        text: "añb€cdef"

singletons:
  - type: Score
    points: 11

spawn:
  - {prototype: Exhibit, at: [1, 2, 3]}
  - {prototype: Grunt, count: 300, area: {min: [-9, -9, 0], max: [9, 9, 0]}}
