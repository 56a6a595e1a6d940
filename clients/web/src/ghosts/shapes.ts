// The outlines of colliders, which the core makes from their components.
import type { CoreClient } from "../core/handle.js";

/** A world forgets its shapes once it knows this many, since a collider can have another in each tick. */
const MAX_KNOWN_SHAPES = 65_536;

/** A convex piece of a shape: all that is within `radius` of a polygon, a segment or a point. */
export interface ShapePart {
  /** x and y of each corner, anticlockwise. */
  readonly corners: Float64Array;
  readonly radius: number;
  readonly sensor: boolean;
  readonly oneWay: boolean;
}

/** A ghost's colliders as seen from above, in its own frame: turn them by its Facing, and add its Position. */
export interface Shape {
  readonly parts: readonly ShapePart[];
}

function readShape({ core, id }: CoreClient, entity: number): Shape {
  core.check(core.api.get_shape(id, BigInt(entity), core.out, core.out + 4));
  const numbers = core.memory.doubles(core.out, core.out + 4);
  const parts: ShapePart[] = [];
  for (let at = 0; at < numbers.length; ) {
    const [sensor, oneWay, radius, count] = numbers.subarray(at, at + 4);
    const corners = numbers.subarray(at + 4, at + 4 + 2 * count);
    parts.push({ corners, radius, sensor: sensor !== 0, oneWay: oneWay !== 0 });
    at += 4 + corners.length;
  }
  return { parts };
}

/** @internal The shape of each of a group's entities. It reads only those that `known` lacks, and adds them. */
export function readShapes(
  handle: CoreClient,
  group: number,
  ids: Float64Array,
  known: Map<number, Shape>,
): (Shape | undefined)[] {
  const { core, id } = handle;
  const start = core.scratch(8 * ids.length);
  core.check(core.api.read_shapes(id, group, start, ids.length, core.out));
  const shapes: (Shape | undefined)[] = [];
  for (let row = 0; row < ids.length; row++) {
    const key = core.memory.int64(start + 8 * row);
    let shape = known.get(key);
    if (!shape && key !== 0) {
      shape = readShape(handle, ids[row]);
      if (known.size >= MAX_KNOWN_SHAPES) known.clear();
      known.set(key, shape);
    }
    shapes.push(shape);
  }
  return shapes;
}
