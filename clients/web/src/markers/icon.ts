import type { JsonObject } from "@bufbuild/protobuf";
import type { Ghost } from "../ghosts/ghost.js";
import type { GhostWorld } from "../ghosts/world.js";
import { type MarkerKind, styleOf } from "./marker.js";

/** Something that is drawn at a constant size on the screen: the Icon component. */
export interface Icon {
  /** What to draw, in the game's own words. */
  image: string;
  /** Its radius at the lowest priority and at the highest, for each unit of distance from the camera. */
  minSize: number;
  maxSize: number;
  /** 0 to 255. */
  priority: number;
  /** It is only a preview. Markers do not make room for it. */
  temporary: boolean;
  /** A renderer may merge it with the icons around it. */
  clustered: boolean;
}

function toIcon(fields: JsonObject): Icon {
  return {
    image: String(fields.image),
    minSize: Number(fields.min_size),
    maxSize: Number(fields.max_size),
    priority: Number(fields.priority),
    temporary: fields.temporary === true,
    clustered: fields.clustered === true,
  };
}

export function iconOf(ghost: Ghost): Icon | undefined {
  const fields = ghost.fields("tactus.Icon");
  return fields && toIcon(fields);
}

/** In world units, at this distance from the camera. */
export function iconRadius({ minSize, maxSize, priority }: Icon, distance: number): number {
  return (minSize + ((maxSize - minSize) * priority) / 255) * distance;
}

/** The icon that a world's settings give to markers of one kind. */
export function markerIcon(world: GhostWorld, kind: MarkerKind): Icon {
  const { prototype } = styleOf(world, kind);
  const own = prototype === undefined ? undefined : world.initialFields("tactus.Icon", prototype);
  return toIcon({ ...(own ?? { ...world.initialFields("tactus.Icon"), image: kind }), clustered: false });
}
