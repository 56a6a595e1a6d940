import type { Area, Camera, Point } from "../draw/camera.ts";

/** It shows at least this many world units each way. */
const VIEW = { x: 26, y: 15 };

/** Keeps a camera near a body, and within the level where that is larger than the view. */
export function chase(camera: Camera, body: Point, level: Area, elapsedMs: number): void {
  const scale = Math.min(camera.width / VIEW.x, camera.height / VIEW.y);
  const along = (axis: keyof Point, pixels: number) => {
    const half = pixels / scale / 2;
    const [least, most] = [level.min[axis] + half, level.max[axis] - half];
    return least > most ? (least + most) / 2 : Math.min(Math.max(body[axis], least), most);
  };
  camera.glide({ x: along("x", camera.width), y: along("y", camera.height) }, scale, elapsedMs);
}
