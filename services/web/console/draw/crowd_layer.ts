import { STAMP_REACH, SUBPIXELS, stampId, stampOf } from "./stamps.ts";

/** A stamp whose centre is just off the canvas still fits in the image. */
const BORDER = 2 * STAMP_REACH;

// The words that a waiting body has.
const COLUMN = 0;
const STAMP = 1;
const COLOR = 2;
const NEXT_IN_ROW = 3;
const WORDS = 4;
const NONE = -1;

/**
 * Draws small bodies by copying stamps into an image. Thousands of paths are slow on any canvas, and slower with no
 * GPU, while this costs a few dozen writes for each body. They are made from the top row down, so that they hit the
 * cache. Lengths are in device pixels.
 */
export class CrowdLayer {
  #canvas = new OffscreenCanvas(1, 1);
  #image = new ImageData(1, 1);
  #width = 0;
  #height = 0;
  /** This frame's bodies, in a linked list for each row of the image. */
  #bodies = new Int32Array(1024 * WORDS);
  #used = 0;
  #firstInRow = new Int32Array(0);

  resize(width: number, height: number): void {
    if (width === this.#width && height === this.#height) return;
    this.#width = width;
    this.#height = height;
    this.#canvas = new OffscreenCanvas(width + 2 * BORDER, height + 2 * BORDER);
    this.#image = new ImageData(this.#canvas.width, this.#canvas.height);
    this.#firstInRow = new Int32Array(this.#canvas.height).fill(NONE);
  }

  /** The centre is within STAMP_REACH of the canvas, `radius` is at most MAX_STAMP_RADIUS, and `color` is an Ink's pixel. */
  add(x: number, y: number, radius: number, heading: number, color: number): void {
    if (this.#used === this.#bodies.length) this.#grow();
    const subX = ((x + BORDER) * SUBPIXELS) | 0;
    const subY = ((y + BORDER) * SUBPIXELS) | 0;
    const row = (subY / SUBPIXELS) | 0;
    const bodies = this.#bodies;
    const body = this.#used;
    bodies[body + COLUMN] = subX / SUBPIXELS;
    bodies[body + STAMP] = stampId(radius, heading, subX % SUBPIXELS, subY % SUBPIXELS);
    bodies[body + COLOR] = color;
    bodies[body + NEXT_IN_ROW] = this.#firstInRow[row];
    this.#firstInRow[row] = body;
    this.#used += WORDS;
  }

  /** Draws what was added, and starts again. */
  flush(pen: CanvasRenderingContext2D): void {
    if (this.#used === 0) return;
    const pixels = new Int32Array(this.#image.data.buffer);
    const stride = this.#image.width;
    const bodies = this.#bodies;
    const top = this.#firstInRow.findIndex((body) => body !== NONE);
    const bottom = this.#firstInRow.findLastIndex((body) => body !== NONE);
    let left = stride;
    let right = 0;
    for (let row = top; row <= bottom; row++) {
      for (let body = this.#firstInRow[row]; body !== NONE; body = bodies[body + NEXT_IN_ROW]) {
        const column = bodies[body + COLUMN];
        left = Math.min(left, column);
        right = Math.max(right, column);
        const corner = (row - STAMP_REACH) * stride + column - STAMP_REACH;
        press(stampOf(bodies[body + STAMP]), bodies[body + COLOR], pixels, corner, stride);
      }
    }

    const x = left - STAMP_REACH;
    const y = top - STAMP_REACH;
    const width = right + STAMP_REACH + 1 - x;
    const height = bottom + STAMP_REACH + 1 - y;
    this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0, x, y, width, height);
    pen.save();
    pen.resetTransform();
    pen.drawImage(this.#canvas, x, y, width, height, x - BORDER, y - BORDER, width, height);
    pen.restore();

    for (let row = y; row < y + height; row++) pixels.fill(0, row * stride + x, row * stride + x + width);
    this.#firstInRow.fill(NONE);
    this.#used = 0;
  }

  #grow(): void {
    const bodies = new Int32Array(2 * this.#bodies.length);
    bodies.set(this.#bodies);
    this.#bodies = bodies;
  }
}

/** Whichever body covers more of a pixel has it, so their order does not matter. */
function press(stamp: Int32Array, color: number, pixels: Int32Array, corner: number, stride: number): void {
  for (let i = 0; i < stamp.length; i++) {
    const word = stamp[i];
    const at = (corner + Math.imul(word >> 16, stride) + ((word >> 8) & 255)) | 0;
    const above = (word << 24) | color;
    const below = pixels[at];
    // The greater of the two, without a branch that would be mispredicted.
    pixels[at] = below ^ ((below ^ above) & (((below >>> 1) - (above >>> 1)) >> 31));
  }
}
