export interface Point {
  x: number;
  y: number;
}

export interface Area {
  min: Point;
  max: Point;
}

const MIN_SCALE = 1e-5;
const MAX_SCALE = 2000;
/** The time in which a glide covers 63% of what is left. */
const GLIDE_MS = 90;

/** A view from above, with y up in the world and down on the screen. Screen lengths are in CSS pixels. */
export class Camera {
  x = 0;
  y = 0;
  /** Pixels to a world unit. */
  scale = 10;
  width = 1;
  height = 1;

  screenX(x: number): number {
    return (x - this.x) * this.scale + this.width / 2;
  }

  screenY(y: number): number {
    return (this.y - y) * this.scale + this.height / 2;
  }

  toScreen(point: Point): Point {
    return { x: this.screenX(point.x), y: this.screenY(point.y) };
  }

  toWorld(pixel: Point): Point {
    return {
      x: this.x + (pixel.x - this.width / 2) / this.scale,
      y: this.y - (pixel.y - this.height / 2) / this.scale,
    };
  }

  /** Shows all of an area, with a margin in pixels. */
  fit(area: Area, margin: number): void {
    const scaleFor = (pixels: number, units: number) => Math.max(pixels - 2 * margin, 1) / Math.max(units, 1);
    this.x = (area.min.x + area.max.x) / 2;
    this.y = (area.min.y + area.max.y) / 2;
    this.#setScale(
      Math.min(scaleFor(this.width, area.max.x - area.min.x), scaleFor(this.height, area.max.y - area.min.y)),
    );
  }

  /** Drags the world by this many pixels. */
  pan(dx: number, dy: number): void {
    this.x -= dx / this.scale;
    this.y += dy / this.scale;
  }

  /** The point under `pixel` stays where it is. */
  zoom(factor: number, pixel: Point = { x: this.width / 2, y: this.height / 2 }): void {
    const before = this.toWorld(pixel);
    this.#setScale(this.scale * factor);
    const after = this.toWorld(pixel);
    this.x += before.x - after.x;
    this.y += before.y - after.y;
  }

  /** Moves part of the way to a point and a scale, at the same pace for any frame rate. */
  glide(point: Point, scale: number, elapsedMs: number): void {
    const share = 1 - Math.exp(-elapsedMs / GLIDE_MS);
    this.x += (point.x - this.x) * share;
    this.y += (point.y - this.y) * share;
    this.#setScale(this.scale * (scale / this.scale) ** share);
  }

  #setScale(scale: number): void {
    this.scale = Math.min(Math.max(scale, MIN_SCALE), MAX_SCALE);
  }
}
