// Tests that drive the console, and fail on anything that a page logs as an error or asks of another origin.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { PATIENCE_MS, until as poll } from "../web_client/server.mjs";
import { chromiumPath, launchChromium, NO_CHROMIUM } from "./chromium.mjs";
import { Server } from "./server.mjs";

const skip = !chromiumPath && process.env.TACTUS_REQUIRE_CHROMIUM !== "1" && NO_CHROMIUM;

let browser;
after(async () => (await browser)?.close());

/**
 * `body` gets the `server`, and `open(hash, url)`, which gives a new tab of the server or of a proxy for it. Chromium
 * itself logs each refused call and failed connection, so a test that causes some must match them with `refusals`.
 * `device` has options for the browser's context. The other options are Server's.
 */
export function consoleTest(name, { refusals, device, ...options }, body) {
  test(name, { skip }, async (t) => {
    browser ??= launchChromium();
    await using server = await Server.start(options);
    await using context = await (await browser).newContext({
      viewport: { width: 1100, height: 700 },
      ...device,
    });
    context.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    const hosts = new Set();
    const checkOrigin = (url) => {
      if (!url.startsWith("data:") && !hosts.has(new URL(url).host)) faults.push(`asked for ${url}`);
      if (/eyJ[\w-]+\./.test(url)) faults.push(`put a token in ${url}`);
    };
    context.on("request", (request) => checkOrigin(request.url()));
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("dialog", (dialog) => faults.push(`opened a dialog: ${dialog.message()}`));
    context.on("console", (message) => {
      const text = `${message.text()} at ${message.location().url}`;
      const isNetwork = /^(Failed to load resource|WebSocket connection)/.test(text);
      if (message.type() === "error" && !(isNetwork && refusals?.test(text))) faults.push(text);
    });
    const open = async (hash = "", url = server.url) => {
      hosts.add(new URL(url).host);
      const page = await context.newPage();
      page.on("websocket", (socket) => checkOrigin(socket.url()));
      await page.goto(`${url}/${hash}`);
      return page;
    };
    try {
      await body({ server, open });
    } catch (error) {
      await keepScreenshots(context, name);
      if (faults.length > 0) t.diagnostic(faults.join("\n"));
      throw error;
    }
    assert.deepEqual(faults, []);
  });
}

/** Bazel keeps them in the test's outputs. */
async function keepScreenshots(context, name) {
  const folder = process.env.TEST_UNDECLARED_OUTPUTS_DIR;
  for (const [index, page] of folder ? context.pages().entries() : [])
    await page.screenshot({ path: join(folder, `${name.replaceAll(/\W+/g, "-")}-${index}.png`) });
}

/** Asks until the answer is truthy, and returns it. It leaves the page time to draw. */
export const until = (ask) => poll(ask, 50);

export function button(scope, name) {
  return scope.getByRole("button", { name, exact: true });
}

export function sees(scope, text) {
  return scope.getByText(text).first().waitFor();
}

export async function signIn(page, token) {
  await page.getByLabel("Token", { exact: true }).fill(token);
  await button(page, "Sign in").click();
}

/** Presses a dialog's button, having given it a name if it wants one, and waits for it to close. */
export async function confirm(page, action, name) {
  const dialog = page.getByRole("dialog");
  if (name) await dialog.getByLabel("Name").fill(name);
  await button(dialog, action).click();
  await dialog.waitFor({ state: "detached" });
}

/** The centre and the number of the canvas's pixels that have exactly this colour, or null if none has. */
export function findColor(page, [red, green, blue]) {
  return page.locator("canvas").evaluate(
    (canvas, wanted) => {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      const pixels = new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
      let [x, y, count] = [0, 0, 0];
      for (let i = pixels.indexOf(wanted); i >= 0; i = pixels.indexOf(wanted, i + 1)) {
        x += i % canvas.width;
        y += Math.floor(i / canvas.width);
        count++;
      }
      if (count === 0) return null;
      return { x: x / count, y: y / count, count, width: canvas.width, height: canvas.height };
    },
    (red | (green << 8) | (blue << 16) | (255 << 24)) >>> 0,
  );
}

/** As in the console's palette. */
export const COLORS = {
  first: [102, 199, 255],
  firstAsleep: [58, 108, 140],
  playerOne: [102, 199, 255],
  playerTwo: [196, 161, 255],
  selected: [255, 180, 84],
  followed: [124, 212, 255],
  alert: [255, 122, 133],
  obstacle: [34, 40, 56],
  contact: [255, 46, 99],
  joint: [233, 235, 241],
};
