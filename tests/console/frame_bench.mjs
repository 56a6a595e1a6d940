// The CPU time of a page's main thread for each frame of the demo's flock, beside the plain way to draw one,
// and for each frame of 5,000 boxes.
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "./chromium.mjs";
import { box, physicsScene } from "./scenes.mjs";
import { Server } from "./server.mjs";

const VIEWPORT = { width: 1440, height: 900 };
const WARM_UP_MS = 3000;
const MEASURE_MS = 5000;

function countFrames() {
  if (globalThis.frameCount !== undefined) return;
  globalThis.frameCount = 0;
  const count = () => {
    globalThis.frameCount++;
    requestAnimationFrame(count);
  };
  count();
}

/** The baseline: 10,000 darts as a path each, with nothing to decode or interpolate. */
function drawPaths({ width, height }) {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.width = `${width}px`;
  const pen = canvas.getContext("2d", { alpha: false });
  pen.scale(devicePixelRatio, devicePixelRatio);
  const draw = (now) => {
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = "#66c7ff";
    for (let i = 0; i < 10_000; i++) {
      const [x, y] = [(i * 7.31 + now / 50) % width, (i * 3.17) % height];
      pen.beginPath();
      pen.moveTo(x + 3.5, y);
      pen.lineTo(x - 2.5, y + 2.2);
      pen.lineTo(x - 1.3, y);
      pen.lineTo(x - 2.5, y - 2.2);
      pen.fill();
    }
    requestAnimationFrame(draw);
  };
  draw(0);
}

async function measure(name, page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.evaluate(countFrames);
  const read = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    const frames = await page.evaluate(() => globalThis.frameCount);
    return { frames, ...Object.fromEntries(metrics.map(({ name, value }) => [name, value])) };
  };
  await sleep(WARM_UP_MS);
  const before = await read();
  await sleep(MEASURE_MS);
  const after = await read();
  const perFrame = (metric) => (1e3 * (after[metric] - before[metric])) / (after.frames - before.frames);
  console.log(
    `${name.padEnd(24)} script ${perFrame("ScriptDuration").toFixed(2)} ms, ` +
      `all work ${perFrame("TaskDuration").toFixed(2)} ms, ${(1e3 / perFrame("Timestamp")).toFixed(1)} frames/s`,
  );
}

await using server = await Server.start({ demo: true });
await using browser = await launchChromium();
for (const deviceScaleFactor of [1, 2]) {
  await using context = await browser.newContext({ viewport: VIEWPORT, deviceScaleFactor });
  const page = await context.newPage();
  console.log(`At ${deviceScaleFactor}x`);
  await page.goto(`${server.url}/#/worlds/flock`);
  await page.getByRole("region", { name: "Legend" }).waitFor();
  await measure("The console", page);
  const { width, height } = await page.locator("canvas").boundingBox();

  await page.goto("about:blank");
  await page.evaluate(drawPaths, { width, height });
  await measure("Paths, and nothing else", page);
}

// The world is paused and the view is dragged, so that the server leaves the processor to the page.
const boxes = Array.from({ length: 5000 }, (_, i) => [
  "Body",
  [i % 100, Math.floor(i / 100) + 0.5],
  box(1, 1),
  `{type: Facing, value: 0.5}`,
]);
await server.api.worlds.deleteWorld({ name: "worlds/flock" });
await server.create("boxes", physicsScene([["Fixture", [50, -1], box(110, 2)], ...boxes]), true);
const page = await browser.newPage({ viewport: VIEWPORT });
await page.goto(`${server.url}/#/worlds/boxes`);
await page.getByRole("region", { name: "Legend" }).waitFor();
await page.evaluate(() => {
  const shake = (left) => {
    dispatchEvent(new KeyboardEvent("keydown", { key: left ? "ArrowLeft" : "ArrowRight" }));
    requestAnimationFrame(() => shake(!left));
  };
  shake(true);
});
console.log("At 1x");
await measure("5,000 boxes", page);
await page.keyboard.press("c");
await measure("With their contacts", page);
