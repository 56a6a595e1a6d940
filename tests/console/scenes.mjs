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

/** A scene of 2 dimensions with these spawns. A `Body` is a unit box, and a `Fixture` needs a Collider. */
export const physicsScene = (spawns, more = "") => `tick_rate: 60
dimensions: 2
${more}
singletons: [{type: Physics, gravity: [0, -10]}]
prototypes:
  - {type: entity, id: Fixture, components: [{type: Position}, {type: Ghost}]}
  - {type: entity, id: Body, parent: Fixture, components: [{type: RigidBody}, {type: Collider, shape: box, size: [1, 1]}]}
spawn:
${spawns.map(([prototype, at, ...parts]) => `  - {prototype: ${prototype}, at: [${at}], components: [${parts}]}`).join("\n")}
`;

/** A Collider component, as YAML. */
export const box = (width, height, more = "") =>
  `{type: Collider, shape: box, size: [${width}, ${height}], ${more}}`;
