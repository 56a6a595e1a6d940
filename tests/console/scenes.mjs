/** Entity 1 swims east from (-30, 10) at a unit a second, and entity 2 is a rock. */
export const POND = `dimensions: 2
bounds: {min: [-40, -40], max: [40, 40]}
prototypes:
  - type: entity
    id: Duck
    components:
      - {type: Position}
      - {type: Velocity, value: [1, 0]}
      - {type: Radius, value: 1}
      - {type: Ghost}
  - type: entity
    id: Rock
    components:
      - {type: Position}
      - {type: Obstacle, shape: box, size: [30, 10]}
      - {type: Ghost}
spawn:
  - {prototype: Duck, at: [-30, 10]}
  - {prototype: Rock, at: [0, -20]}
`;

export const HOSTILE = "<img src=x onerror=alert(1)><b id=injected>&amp;";
