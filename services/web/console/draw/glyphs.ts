import type { Point } from "./camera.ts";
import { STAGE } from "./palette.ts";

export const CANVAS_FONT = "Inter, system-ui, sans-serif";

export function circle(pen: CanvasRenderingContext2D, at: Point, radius: number): void {
  pen.beginPath();
  pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
}

export function fill(pen: CanvasRenderingContext2D, color: string): void {
  pen.fillStyle = color;
  pen.fill();
}

export function stroke(pen: CanvasRenderingContext2D, color: string, width: number): void {
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke();
}

/** Centred text with a dark edge, which can be read over a crowd. */
export function label(
  pen: CanvasRenderingContext2D,
  text: string,
  at: Point,
  color: string,
  size = 11,
): void {
  pen.font = `600 ${size}px ${CANVAS_FONT}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  pen.lineWidth = 3;
  pen.strokeStyle = STAGE.outside;
  pen.strokeText(text, at.x, at.y);
  pen.fillStyle = color;
  pen.fillText(text, at.x, at.y);
}

function drawPin(pen: CanvasRenderingContext2D, color: string): void {
  pen.beginPath();
  pen.arc(0, -1.25, 0.75, 0.8 * Math.PI, 0.2 * Math.PI);
  pen.lineTo(0, 0);
  pen.closePath();
  stroke(pen, STAGE.outside, 0.3);
  fill(pen, color);
  circle(pen, { x: 0, y: -1.25 }, 0.3);
  fill(pen, STAGE.outside);
}

function drawDisc(pen: CanvasRenderingContext2D, color: string): void {
  circle(pen, { x: 0, y: -1 }, 0.92);
  stroke(pen, STAGE.outside, 0.3);
  fill(pen, color);
}

function drawEye(pen: CanvasRenderingContext2D, color: string): void {
  drawDisc(pen, color);
  pen.beginPath();
  pen.moveTo(-0.68, -1);
  pen.quadraticCurveTo(0, -1.85, 0.68, -1);
  pen.quadraticCurveTo(0, -0.15, -0.68, -1);
  fill(pen, STAGE.outside);
  circle(pen, { x: 0, y: -1 }, 0.22);
  fill(pen, color);
}

function drawAlert(pen: CanvasRenderingContext2D, color: string): void {
  drawDisc(pen, color);
  pen.fillStyle = STAGE.outside;
  pen.fillRect(-0.1, -1.52, 0.2, 0.66);
  circle(pen, { x: 0, y: -0.58 }, 0.13);
  pen.fill();
}

/** By the image's name. A game names its own, so any other stands for something that wants attention. */
const GLYPHS = new Map([
  ["selected", drawPin],
  ["pin", drawPin],
  ["followed", drawEye],
  ["eye", drawEye],
]);

/** Draws an icon that stands on `foot`, and is twice its radius tall. */
export function drawIcon(
  pen: CanvasRenderingContext2D,
  image: string,
  foot: Point,
  radius: number,
  color: string,
): void {
  pen.save();
  pen.translate(foot.x, foot.y);
  pen.scale(radius, radius);
  pen.lineJoin = "round";
  (GLYPHS.get(image) ?? drawAlert)(pen, color);
  pen.restore();
}
